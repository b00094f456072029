// The course's entries: own lessons, drafts and progress.

import { commitEntry } from "./commit.ts";
import { database } from "./database.ts";
import { catchUp, finish, track, unfinished, withRoom } from "./pending.ts";
import type { EntryWrite, Write } from "./schema.ts";

/** A JSON object of all the course's entries, with the changes that this page has yet to commit. */
export async function readCourse(): Promise<string> {
  const stranded = await catchUp();
  const entries = new Map<string, string>();
  const apply = (write: Write): void => {
    if (write.kind !== "entry") return;
    if (write.supersedes && entries.get(write.supersedes[0]) === write.supersedes[1]) entries.delete(write.supersedes[0]);
    if (write.value === null) entries.delete(write.key);
    else entries.set(write.key, write.value);
  };
  try {
    const transaction = (await database()).transaction("course");
    const [keys, values] = await Promise.all([transaction.store.getAllKeys(), transaction.store.getAll(), transaction.done]);
    keys.forEach((key, index) => entries.set(key, values[index] ?? ""));
  } catch {
    // With the database blocked, the other two are all that there is.
  }
  [...stranded, ...unfinished.values()].forEach(apply);
  return JSON.stringify(Object.fromEntries(entries));
}

/** Takes an `EntryWrite` as JSON. */
export async function writeEntry(json: string): Promise<void> {
  const write = { ...(JSON.parse(json) as EntryWrite), kind: "entry" as const };
  // A second try must not undo a later write to the same entry.
  const commit = async (): Promise<void> => (unfinished.get(write.key) === write ? commitEntry(write) : undefined);
  await track(write, () => (write.isTyped ? withRoom(commit) : commit()));
  // A draft that storage refused must not come back once a later one is stored.
  const refused = unfinished.get(write.supersedes?.[0] ?? "");
  if (refused && !unfinished.has(write.key)) finish(refused.key);
}
