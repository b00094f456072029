// What version 1 kept in local storage, as writes to the database. Nothing is removed until it has been committed.
//
// A tab of that version may still be open and writing, so this is looked for before every read.

import { localItems, removeIfUnchanged } from "./local.ts";
import type { Backlog, EntryWrite, SheetRecord } from "./schema.ts";

const [RECORD, TEXT, LESSON, PROGRESS] = ["regscope.v1.sheet.", "regscope.v1.text.", "regscope.v1.lesson.", "regscope.v1.progress"];
const WRITER = "v1";

interface Progress {
  is_welcomed?: boolean;
  begun?: [lesson: string, part: number][];
  finished?: string[];
  solved?: string[];
  predictions?: { right: number; asked: number };
  drafts?: [input: number, answer: string][];
}

/** `undefined` for what is damaged. */
function parseStored<Value>(json: string | undefined): Value | undefined {
  try {
    return (JSON.parse(json ?? "") as Value | null) ?? undefined;
  } catch {
    return undefined;
  }
}

function sheets(): Backlog[] {
  const records = new Map(localItems(RECORD));
  return localItems(TEXT).map(([id, text]) => {
    const json = records.get(id);
    // A text whose record is damaged is still someone's work.
    const old = { title: "Recovered sheet", edited: true, touched: 0, ...parseStored<Partial<SheetRecord>>(json) };
    const record = { ...old, id, version: { writer: WRITER, serial: old.touched } };
    const discard = (): void => {
      if (removeIfUnchanged(TEXT + id, text)) localStorage.removeItem(RECORD + id);
    };
    return { writes: [{ kind: "sheet", key: id, isTyped: record.edited, record, base: null, text }], discard };
  });
}

function entry(key: string, value = ""): EntryWrite {
  return { kind: "entry", key, value, isTyped: false, supersedes: null };
}

function lessons(): Backlog[] {
  return localItems(LESSON).map(([name, text]) => ({
    writes: [entry(`lesson/${name}`, text)],
    discard: () => void removeIfUnchanged(LESSON + name, text),
  }));
}

function progress(): Backlog[] {
  return localItems(PROGRESS).flatMap(([, json]): Backlog[] => {
    const old = parseStored<Progress>(json);
    if (!old) return [];
    const { begun = [], finished = [], solved = [], drafts = [], predictions } = old;
    const writes = [
      ...(old.is_welcomed ? [entry("welcomed/")] : []),
      ...begun.map(([lesson, part]) => entry(`begun/${lesson}`, String(part))),
      ...finished.map((lesson) => entry(`finished/${lesson}`)),
      ...solved.map((exercise) => entry(`solved/${exercise}`)),
      // Scores are summed. This key lets two tabs migrate the same one at once, and count it once.
      ...(predictions?.asked ? [entry(`score/${WRITER}-${predictions.right}-${predictions.asked}`, JSON.stringify(predictions))] : []),
      ...drafts.map(([input, text]) => entry(`answer/${input}/${WRITER}`, JSON.stringify({ text, touched: 0 }))),
    ];
    return [{ writes, discard: () => void removeIfUnchanged(PROGRESS, json) }];
  });
}

export function version1Backlog(): Backlog[] {
  return [...sheets(), ...lessons(), ...progress()];
}
