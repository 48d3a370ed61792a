import { notes } from "../../lib/store";
import { linkTo } from "./link";

export function share(title: string): string | undefined {
  return notes.has(title) ? linkTo(title) : undefined;
}
