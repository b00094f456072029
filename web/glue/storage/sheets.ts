// Sheets, and the batches and logs that they come from.

import { claim } from "./claims.ts";
import { commitFile, commitSheet, commitTitle, deleteSheets, newestFirst, prune } from "./commit.ts";
import { database } from "./database.ts";
import { forgetOtherTexts, noteSent, noteStored } from "./patch.ts";
import { abandon, catchUp, track, unfinished, withRoom } from "./pending.ts";
import type { SheetRecord, SheetWrite, Write } from "./schema.ts";

export { releaseSheet } from "./claims.ts";

/** The files that this page has stored or read. The sheets of one batch share one. */
const files = new Map<string, Blob>();

export function claimSheet(id: string): Promise<boolean> {
  forgetOtherTexts(id);
  return claim(id);
}

function withText(writes: Write[]): (SheetWrite & { text: string })[] {
  return writes.filter((write): write is SheetWrite & { text: string } => write.kind === "sheet" && write.text !== undefined);
}

/** A JSON list of records, newest first. */
export async function listSheets(): Promise<string> {
  const stranded = withText(await catchUp()).map(({ record }) => record);
  const stored = await database().then((opened) => opened.getAll("sheets")).catch((): SheetRecord[] => []);
  const byId = new Map([...stored, ...stranded].map((record) => [record.id, record]));
  return JSON.stringify(newestFirst([...byId.values()]));
}

interface ReadSheet {
  record: string;
  text: string;
  file: Blob | undefined;
  /** False for one that is waiting for room in the database. */
  isStored: boolean;
}

export async function readSheet(id: string): Promise<ReadSheet | undefined> {
  const stranded = withText(await catchUp()).findLast(({ record }) => record.id === id);
  if (stranded) return { record: JSON.stringify(stranded.record), text: stranded.text, file: undefined, isStored: false };
  const transaction = (await database()).transaction(["sheets", "texts", "files"]);
  const read = async (): Promise<ReadSheet | undefined> => {
    const [record, text] = [await transaction.objectStore("sheets").get(id), await transaction.objectStore("texts").get(id)];
    if (!record || text === undefined) return undefined;
    noteStored(record, text);
    if (record.file && !files.has(record.file)) {
      const file = await transaction.objectStore("files").get(record.file);
      if (file) files.set(record.file, file);
    }
    return { record: JSON.stringify(record), text, file: files.get(record.file ?? ""), isStored: true };
  };
  return (await Promise.all([read(), transaction.done]))[0];
}

function keyOf(file: Blob): string {
  const key = [...files].find(([, known]) => known === file)?.[0] ?? `${Date.now()}-${Math.random()}`;
  files.set(key, file);
  return key;
}

/** Takes a `SheetWrite`'s key, record and base as JSON. Resolves to the stored record, or to nothing if it needs the text. */
export async function writeSheet(json: string, text: string | undefined, file: Blob | undefined): Promise<string | undefined> {
  const { key, record, base } = JSON.parse(json) as Pick<SheetWrite, "key" | "record" | "base">;
  if (file) record.file = keyOf(file);
  text ??= withText([unfinished.get(key) ?? []].flat())[0]?.text;
  const write: SheetWrite = { kind: "sheet", key, record, base, text, isTyped: record.edited && text !== undefined };
  if (text !== undefined) noteSent(record, text);
  // Only a text is worth deleting other sheets for.
  const stored = await track(write, () => (text === undefined ? commitSheet(write) : withRoom(() => commitSheet(write))));
  if (text !== undefined && stored) noteStored({ ...record, id: stored.id }, text);
  if (text !== undefined && !record.edited) await prune();
  return stored && JSON.stringify(stored);
}

/** Call it once a sheet that uses the file is stored, since files that no sheet uses are deleted. */
export function writeFile(file: Blob): Promise<void> {
  return withRoom(() => commitFile(keyOf(file), file));
}

export const renameSheet = commitTitle;

export async function deleteSheet(id: string): Promise<void> {
  await abandon((write) => write.kind === "sheet" && write.record.id === id);
  await deleteSheets((records) => records.filter((record) => record.id === id));
}
