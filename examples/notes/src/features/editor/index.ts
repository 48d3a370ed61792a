import { notes } from "../../lib/store";
import { titleOf } from "./title";

export function save(text: string): void {
  notes.set(titleOf(text), text);
}
