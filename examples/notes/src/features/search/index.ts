import { notes } from "../../lib/store";
import { wordsOf } from "./words";

export function search(word: string): string[] {
  return [...notes].filter(([, text]) => wordsOf(text).includes(word)).map(([title]) => title);
}
