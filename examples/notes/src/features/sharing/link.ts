export function linkTo(title: string): string {
  return `/notes/${encodeURIComponent(title)}`;
}
