export const notes = new Map<string, string>();
