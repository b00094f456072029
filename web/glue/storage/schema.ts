// What is stored, and the writes that change it. web/app/src/storage holds the Rust side of these types.

import type { DBSchema } from "idb";

/** One state of a sheet's input. Each opening of a sheet is a new writer, which counts its own edits. */
export interface Version {
  writer: string;
  serial: number;
}

/** A sheet without its text. The page keeps more fields in it, which pass through unread. */
export interface SheetRecord {
  id: string;
  title: string;
  edited: boolean;
  /** Milliseconds since 1970. */
  touched: number;
  version: Version;
  /** The key of the batch or log that the sheet is one input of. */
  file?: string;
}

export interface SheetWrite {
  kind: "sheet";
  /** A later write with the same key takes this one's place. */
  key: string;
  /** Whether losing the write would lose what the user typed. */
  isTyped: boolean;
  record: SheetRecord;
  /** The version that the writer read. */
  base: Version | null;
  /** Left out when only the place in the run has changed. */
  text?: string | undefined;
}

/** A change to one entry of the course: a lesson, an answer or a piece of progress. */
export interface EntryWrite {
  kind: "entry";
  key: string;
  isTyped: boolean;
  /** `null` deletes the entry. */
  value: string | null;
  /** Another entry, which is deleted if it still has this value. */
  supersedes: [key: string, value: string] | null;
}

export type Write = SheetWrite | EntryWrite;

/** Writes that wait outside the database, and how to drop them once they are in it. */
export interface Backlog {
  writes: Write[];
  discard: () => void;
}

export function isSameVersion(one: Version, other: Version | null): boolean {
  return one.writer === other?.writer && one.serial === other.serial;
}

export interface Schema extends DBSchema {
  sheets: { key: string; value: SheetRecord };
  /** By sheet. They are apart so that stepping and listing touch no text. */
  texts: { key: string; value: string };
  files: { key: string; value: Blob };
  course: { key: string; value: string };
}
