// Writes that are not in the database yet: this page's own, and those that other pages left.

import { commitEntry, commitSheet, prune } from "./commit.ts";
import { isQuotaError } from "./database.ts";
import { addToJournal, journalBacklog, removeFromJournal } from "./journal.ts";
import type { Backlog, Write } from "./schema.ts";
import { version1Backlog } from "./version1.ts";

/** This page's writes that are under way or have failed, by key. */
export const unfinished = new Map<string, Write>();
const failed = new WeakSet<Write>();
const journaled = new Set<string>();
/** Long enough for a page that is being left to have gone. */
const HOLD_MS = 1000;
let hold: Promise<unknown> = Promise.resolve();

/**
 * Has new writes wait a moment, for a page that may be about to be left. A transaction that is frozen in the back/forward
 * cache would block other tabs, so the browser would have to throw the page out.
 */
export function holdWrites(): void {
  hold = new Promise((resolve) => setTimeout(resolve, HOLD_MS));
}

export async function withRoom<Result>(commit: () => Promise<Result>): Promise<Result> {
  try {
    return await commit();
  } catch (error) {
    if (!isQuotaError(error) || (await prune(0)) === 0) throw error;
    return commit();
  }
}

export async function track<Result>(write: Write, commit: () => Promise<Result>): Promise<Result> {
  unfinished.set(write.key, write);
  const result = await hold.then(commit).catch((error: unknown) => {
    failed.add(write);
    throw error;
  });
  if (unfinished.get(write.key) === write) finish(write.key);
  return result;
}

export function finish(key: string): void {
  unfinished.delete(key);
  if (journaled.delete(key)) removeFromJournal(key);
}

/** Call it when the page may be about to close. Says whether all that was typed is safe. */
export function journalUnfinished(): boolean {
  let isSafe = true;
  // The journal has little room. Typed text goes first, and what else the database has refused does not go at all.
  const writes = [...unfinished.values()].filter((write) => write.isTyped || !failed.has(write));
  for (const write of writes.sort((one, other) => Number(other.isTyped) - Number(one.isTyped))) {
    journaled.add(write.key);
    if (!addToJournal(write) && write.isTyped) isSafe = false;
  }
  return isSafe;
}

/** Oldest first, so that each write finds the version that it was based on. */
async function backlog(): Promise<Backlog[]> {
  const touched = ({ writes: [first] }: Backlog): number => (first?.kind === "sheet" ? first.record.touched : 0);
  const isOwn = ({ writes }: Backlog): boolean => writes.some(({ key }) => journaled.has(key));
  const journal = (await journalBacklog()).filter((waiting) => !isOwn(waiting));
  return [...version1Backlog(), ...journal].sort((one, other) => touched(one) - touched(other));
}

/** Commits what other pages left. Resolves to the writes that the database would not take, which stay where they are. */
export async function catchUp(): Promise<Write[]> {
  const stranded: Write[] = [];
  for (const { writes, discard } of await backlog()) {
    try {
      for (const write of writes) await (write.kind === "sheet" ? commitSheet(write) : commitEntry(write));
      discard();
    } catch {
      stranded.push(...writes);
    }
  }
  return stranded;
}

/** Drops the writes that `isDoomed` picks, whichever page made them. */
export async function abandon(isDoomed: (write: Write) => boolean): Promise<void> {
  [...unfinished.values()].filter(isDoomed).forEach(({ key }) => finish(key));
  for (const { writes, discard } of await backlog()) if (writes.some(isDoomed)) discard();
}
