export function wordsOf(text: string): string[] {
  return text.toLowerCase().split(/\W+/);
}
