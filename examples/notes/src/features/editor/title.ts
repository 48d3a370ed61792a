export function titleOf(text: string): string {
  return text.split("\n")[0];
}
