// A browser drops the transactions of a page that closes. So such a page leaves its unfinished writes in local storage,
// which is synchronous, and whichever page reads next commits them.

import { localItems, removeIfUnchanged } from "./local.ts";
import { applyPatch, makePatch, type Patch } from "./patch.ts";
import type { Backlog, Write } from "./schema.ts";

const PREFIX = "regscope.journal.";
/** A browser's whole quota for local storage. Trying a longer text would only hold up the page. */
const MOST_CHARACTERS = 5 << 20;

type Journaled = Write & { patch?: Patch };

function put(write: Journaled, length: number): boolean {
  if (length > MOST_CHARACTERS) return false;
  try {
    localStorage.setItem(PREFIX + write.key, JSON.stringify(write));
    return true;
  } catch {
    return false;
  }
}

/** Says whether there was room. */
export function addToJournal(write: Write): boolean {
  if (write.kind === "entry") return put(write, write.value?.length ?? 0);
  if (put(write, write.text?.length ?? 0)) return true;
  const patch = write.text === undefined ? undefined : makePatch(write.record.id, write.text);
  return patch !== undefined && put({ ...write, text: undefined, patch }, patch.middle.length);
}

export function removeFromJournal(key: string): void {
  if (localItems(PREFIX).some(([name]) => name === key)) localStorage.removeItem(PREFIX + key);
}

/** Leaves out what is damaged, and a patch whose text cannot be read now. */
export async function journalBacklog(): Promise<Backlog[]> {
  const read = async ([key, json]: [string, string]): Promise<Backlog> => {
    const journaled = JSON.parse(json) as Journaled;
    const write = journaled.kind === "sheet" && journaled.patch ? await applyPatch(journaled, journaled.patch) : journaled;
    return { writes: [write], discard: () => void removeIfUnchanged(PREFIX + key, json) };
  };
  const outcomes = await Promise.allSettled(localItems(PREFIX).map(read));
  return outcomes.flatMap((outcome) => (outcome.status === "fulfilled" ? [outcome.value] : []));
}
