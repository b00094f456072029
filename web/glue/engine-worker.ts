// The page's handle on one worker.

import type { Answer, Delivery, Question } from "./messages.ts";
import type { Modules, WorkerModule } from "./modules.ts";

const CRASHED =
  "the engine stopped: it ran out of memory or met an internal error. It has been replaced, and your input is unchanged";
const NOT_LOADED = "the engine could not be loaded; check the connection and the page's content security policy";

export interface Waiter {
  resolve: (reply: Uint8Array) => void;
  reject: (message: string) => void;
  onProgress: (reply: Uint8Array) => void;
  /** Called instead of `reject` when another question brought the worker down. */
  retry: () => void;
}

function spawn(script: URL): Worker {
  if (script.origin === location.origin) return new Worker(script, { type: "module" });
  // A worker's own script must be of the page's origin, but it may import one that is not.
  const shim = URL.createObjectURL(new Blob([`import ${JSON.stringify(script.href)};`], { type: "text/javascript" }));
  const worker = new Worker(shim, { type: "module" });
  URL.revokeObjectURL(shim);
  return worker;
}

export class EngineWorker {
  alive = true;
  readonly #modules: Modules;
  readonly #worker: Worker;
  readonly #waiting: Waiter[] = [];

  constructor(modules: Modules) {
    this.#modules = modules;
    this.#worker = spawn(modules.workerScript);
    this.#worker.addEventListener("message", ({ data }: MessageEvent<Answer>) => this.#receive(data));
    this.#worker.addEventListener("error", () => this.stop(NOT_LOADED));
  }

  ask(question: Question, waiter: Waiter): void {
    this.#waiting.push(waiter);
    this.#worker.postMessage(question);
  }

  /** Ends the worker at once, whatever it is doing. */
  stop(message: string): void {
    this.alive = false;
    this.#worker.terminate();
    for (const waiter of this.#waiting.splice(0)) waiter.reject(message);
  }

  async #deliver(name: WorkerModule): Promise<void> {
    const module = await this.#modules.get(name).catch(() => undefined);
    this.#worker.postMessage({ module } satisfies Delivery);
  }

  #receive(answer: Answer): void {
    if ("progress" in answer) {
      this.#waiting[0]?.onProgress(answer.progress);
    } else if ("needs" in answer) {
      void this.#deliver(answer.needs);
    } else if ("reply" in answer) {
      this.#waiting.shift()?.resolve(answer.reply);
    } else if ("failed" in answer) {
      this.#waiting.shift()?.reject(answer.failed);
    } else {
      const bystanders = this.#waiting.splice(1);
      this.stop(CRASHED);
      for (const waiter of bystanders) waiter.retry();
    }
  }
}
