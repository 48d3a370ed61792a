import { save } from "./features/editor";
import { search } from "./features/search";
import { share } from "./features/sharing";

save("Groceries\nMilk and bread");
console.log(search("milk").map(share));
