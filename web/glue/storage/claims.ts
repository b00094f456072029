// Which sheets are on show, in any tab. A Web Lock tells, since the browser frees it even when a tab crashes.
//
// Plain HTTP has no locks. There two tabs share a sheet until their edits conflict, which `commitSheet` settles.

const PREFIX = "regscope.sheet.";

let release: (() => void) | undefined;
let released: Promise<unknown> = Promise.resolve();

/** A page that holds a lock is not kept in the back/forward cache, so it must let go when it is left. */
export function releaseSheet(): void {
  release?.();
}

/** Takes a sheet for this page, in place of the last one. Resolves to false if another tab has it. */
export function claim(id: string): Promise<boolean> {
  releaseSheet();
  const held = new Promise<void>((resolve) => (release = resolve));
  return new Promise((resolve) => {
    const hold = (lock: Lock | null): Promise<void> | undefined => {
      resolve(lock !== null);
      return lock ? held : undefined;
    };
    released = released.then(() => navigator.locks.request(PREFIX + id, { ifAvailable: true }, hold)).catch(() => resolve(true));
  });
}

export async function claimedSheets(): Promise<Set<string>> {
  try {
    const { held = [] } = await navigator.locks.query();
    return new Set(held.flatMap(({ name }) => (name?.startsWith(PREFIX) ? [name.slice(PREFIX.length)] : [])));
  } catch {
    return new Set();
  }
}
