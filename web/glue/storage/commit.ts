// The transactions. A write may be committed twice, by its own page and from the journal, with the same result.

import { claimedSheets } from "./claims.ts";
import { transact } from "./database.ts";
import { type EntryWrite, isSameVersion, type SheetRecord, type SheetWrite, type Version } from "./schema.ts";

/** Sheets with no edits can be had again from their link, file or example, so only this many are kept. */
const MOST_UNEDITED = 30;

/** `title`, or else the first of "title (2)", "title (3)" and so on that no edited sheet has. */
function distinctTitle(title: string, records: SheetRecord[]): string {
  const taken = new Set(records.filter((record) => record.edited).map((record) => record.title));
  const stem = title.replace(/ \(\d+\)$/, "");
  for (let number = 2; taken.has(title); number++) title = `${stem} (${number})`;
  return title;
}

/**
 * Stores a sheet, but never over a text that its writer has not read: then it becomes a new sheet beside that one.
 *
 * Resolves to where it now is, or to `undefined` if the write has no text and the sheet is not stored.
 */
export function commitSheet({ record, base, text }: SheetWrite): Promise<SheetRecord | undefined> {
  return transact(["sheets", "texts"], async (transaction) => {
    const sheets = transaction.objectStore("sheets");
    const { version } = record;
    const isUnread = (other: Version): boolean => other.writer !== version.writer && !isSameVersion(other, base);
    let { id } = record;
    let stored = await sheets.get(id);
    while (stored && isUnread(stored.version)) {
      if (text === undefined) return record;
      // The writer's other writes that are under way must find the same new sheet.
      id = `${id}+${version.writer}`;
      stored = await sheets.get(id);
    }
    if (stored?.version.writer === version.writer && stored.version.serial > version.serial) return stored;
    if (!stored || !isSameVersion(stored.version, version)) {
      if (text === undefined) return undefined;
      await transaction.objectStore("texts").put(text, id);
    }
    // The stored title wins, because another tab may have renamed the sheet.
    let title = stored?.title ?? record.title;
    if (record.edited && !stored?.edited) title = distinctTitle(title, await sheets.getAll());
    const next = { ...record, id, title };
    await sheets.put(next, id);
    return next;
  });
}

export function commitEntry({ key, value, supersedes }: EntryWrite): Promise<void> {
  return transact(["course"], async ({ store }) => {
    await (value === null ? store.delete(key) : store.put(value, key));
    if (supersedes && (await store.get(supersedes[0])) === supersedes[1]) await store.delete(supersedes[0]);
  });
}

export function commitFile(key: string, file: Blob): Promise<void> {
  return transact(["files"], async ({ store }) => {
    if ((await store.getKey(key)) === undefined) await store.put(file, key);
  });
}

export function commitTitle(id: string, title: string): Promise<void> {
  return transact(["sheets"], async ({ store }) => {
    const stored = await store.get(id);
    if (stored) await store.put({ ...stored, title }, id);
  });
}

/** Deletes the sheets that `choose` picks, and the files that no sheet is left to use. Resolves to how many sheets. */
export function deleteSheets(choose: (records: SheetRecord[]) => SheetRecord[]): Promise<number> {
  return transact(["sheets", "texts", "files"], async (transaction) => {
    const [sheets, texts, files] = [transaction.objectStore("sheets"), transaction.objectStore("texts"), transaction.objectStore("files")];
    const doomed = choose(await sheets.getAll());
    for (const { id } of doomed) {
      await sheets.delete(id);
      await texts.delete(id);
    }
    const used = new Set((await sheets.getAll()).map((record) => record.file));
    for (const key of await files.getAllKeys()) if (!used.has(key)) await files.delete(key);
    return doomed.length;
  });
}

/** Deletes unedited sheets that no tab shows, but for the latest `keep`. Resolves to how many. */
export async function prune(keep = MOST_UNEDITED): Promise<number> {
  const shown = await claimedSheets();
  const isSpare = (record: SheetRecord): boolean => !record.edited && !shown.has(record.id);
  return deleteSheets((records) => newestFirst(records.filter(isSpare)).slice(keep));
}

export function newestFirst(records: SheetRecord[]): SheetRecord[] {
  return records.sort((one, other) => other.touched - one.touched);
}
