// The connection to IndexedDB.

import { type IDBPDatabase, type IDBPTransaction, openDB, type StoreNames } from "idb";
import type { Schema } from "./schema.ts";

type Store = StoreNames<Schema>;
const STORES: Store[] = ["sheets", "texts", "files", "course"];
/** The page waits for the database before it shows anything, and must still start if the browser never answers. */
const OPENING_MS = 10_000;

let opening: Promise<IDBPDatabase<Schema>> | undefined;
let connection: IDBPDatabase<Schema> | undefined;

function disconnect(): void {
  connection?.close();
  [opening, connection] = [undefined, undefined];
}

async function connect(): Promise<IDBPDatabase<Schema>> {
  const upgrade = (database: IDBPDatabase<Schema>): void => STORES.forEach((name) => database.createObjectStore(name));
  connection = await openDB<Schema>("regscope", 1, { upgrade, blocking: disconnect, terminated: disconnect });
  return connection;
}

export function database(): Promise<IDBPDatabase<Schema>> {
  if (connection) return Promise.resolve(connection);
  opening ??= new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error("the database did not open")), OPENING_MS);
    connect().then(resolve, (error: Error) => {
      opening = undefined;
      reject(error);
    });
  });
  return opening;
}

/** Resolves once all of the work is committed. If any of it fails, none of it is. */
export async function transact<Names extends Store[], Result>(
  stores: [...Names],
  work: (transaction: IDBPTransaction<Schema, Names, "readwrite">) => Promise<Result>,
): Promise<Result> {
  const transaction = (await database()).transaction(stores as Names, "readwrite");
  const done = work(transaction).catch((error: unknown) => {
    try {
      transaction.abort();
    } catch {
      // A request that failed has aborted it already.
    }
    throw transaction.error ?? error;
  });
  const [result] = await Promise.all([done, transaction.done]);
  return result;
}

export function isQuotaError(error: unknown): boolean {
  return error instanceof DOMException && error.name === "QuotaExceededError";
}
