// Local storage, which a browser may refuse even to name.

/** The items whose keys begin with `prefix`, by the rest of their key. */
export function localItems(prefix: string): [name: string, value: string][] {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix));
    return keys.map((key) => [key.slice(prefix.length), localStorage.getItem(key) ?? ""]);
  } catch {
    return [];
  }
}

/** Leaves an item that another tab has changed since it was read. Says whether it is gone. */
export function removeIfUnchanged(key: string, value: string): boolean {
  const isUnchanged = localStorage.getItem(key) === value;
  if (isUnchanged) localStorage.removeItem(key);
  return isUnchanged;
}
