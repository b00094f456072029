// The user's work in IndexedDB, which web/app/src/storage imports as "regscope-storage". Records cross over as JSON.

export * as course from "./course.ts";
export * as pending from "./pending.ts";
export * as sheets from "./sheets.ts";
