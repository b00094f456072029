// The journal has no room for a long text, so it holds only what was changed in the one that the database has.

import { transact } from "./database.ts";
import { isSameVersion, type SheetRecord, type SheetWrite, type Version } from "./schema.ts";

/** Keeps `head` characters from the start of the stored text and `tail` from its end, and puts `middle` between them. */
export interface Patch {
  head: number;
  middle: string;
  tail: number;
  /** It gives the same text from any of these. */
  over: Version[];
}

/** By sheet, the texts that the database may hold: the last that it was seen to, and those sent since. */
const candidates = new Map<string, { version: Version; text: string }[]>();
/** Each is a whole text. Beyond this many, writes are failing, and the user has been told so. */
const MOST_CANDIDATES = 8;

export function noteStored({ id, version }: SheetRecord, text: string): void {
  const isLater = (sent: { version: Version }): boolean =>
    sent.version.writer === version.writer ? sent.version.serial > version.serial : sent !== candidates.get(id)?.[0];
  candidates.set(id, [{ version, text }, ...(candidates.get(id) ?? []).filter(isLater)]);
}

export function noteSent({ id, version }: SheetRecord, text: string): void {
  const known = candidates.get(id);
  if (!known || known.some((sent) => isSameVersion(sent.version, version))) return;
  if (known.push({ version, text }) > MOST_CANDIDATES) candidates.delete(id);
}

export function forgetOtherTexts(id: string): void {
  for (const other of candidates.keys()) if (other !== id) candidates.delete(other);
}

/** `undefined` if this page does not know what the database holds. */
export function makePatch(id: string, text: string): Patch | undefined {
  const known = candidates.get(id);
  if (!known) return undefined;
  const shortest = Math.min(text.length, ...known.map((old) => old.text.length));
  let [head, tail] = [shortest, shortest];
  for (const { text: old } of known) {
    let [start, end] = [0, 0];
    while (start < head && old[start] === text[start]) start++;
    while (end < tail && old[old.length - 1 - end] === text[text.length - 1 - end]) end++;
    [head, tail] = [start, end];
  }
  tail = Math.min(tail, shortest - head);
  return { head, middle: text.slice(head, text.length - tail), tail, over: known.map(({ version }) => version) };
}

/** The write with its whole text. If the text that the patch is of has gone, the changed part becomes a sheet of its own. */
export async function applyPatch(write: SheetWrite, { head, middle, tail, over }: Patch): Promise<SheetWrite> {
  const { id, title, version } = write.record;
  const [stored, old] = await transact(["sheets", "texts"], (transaction) =>
    Promise.all([transaction.objectStore("sheets").get(id), transaction.objectStore("texts").get(id)]),
  );
  if (stored && old !== undefined && over.some((known) => isSameVersion(known, stored.version))) {
    return { ...write, text: old.slice(0, head) + middle + old.slice(old.length - tail) };
  }
  const isOutdated = stored?.version.writer === version.writer && stored.version.serial >= version.serial;
  if (isOutdated || middle === "") return write;
  return { ...write, record: { ...write.record, id: `${id}+${version.writer}+patch`, title: `Last change to ${title}` }, text: middle };
}
