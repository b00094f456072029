import type { EngineName, WorkerModule } from "./modules.ts";

export interface Question {
  id: number;
  /** An encoded request, or a file to read. */
  request: Uint8Array | Blob;
  /** The engine to try, if none has answered about `id` yet. */
  engine: EngineName;
  /** Whether nothing more will be asked about `id`. */
  isLast?: boolean;
}

/** The page's answer to `needs`, with no module if the download failed. Compiling in the page makes a new worker cheap. */
export interface Delivery {
  module: WebAssembly.Module | undefined;
}

/** A worker answers questions in order, each with any number of `progress` and `needs`, and then one of the others. */
export type Answer = { progress: Uint8Array } | { needs: WorkerModule } | { reply: Uint8Array } | { failed: string } | { crashed: true };
