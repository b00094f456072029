// Fetches and compiles the WebAssembly modules, each once for a page.

export const LABS = ["program", "lcra", "banks", "schedule", "copies"] as const;

/** A figure has the engine of its lab. The workbench has `api`, which runs every lab. */
export type EngineName = (typeof LABS)[number] | "api";
export type WorkerModule = EngineName | "shader";
type ModuleName = WorkerModule | "app" | "element";

/** The modules that an input is likely to need, its engine first. */
export type Forecast = (text: string) => [EngineName, ...WorkerModule[]];

export class Modules {
  readonly #embed: URL;
  readonly #forecast: Forecast;
  readonly #compiled = new Map<ModuleName, Promise<WebAssembly.Module>>();
  #lastEngine: EngineName | undefined;

  /** `embed` is the address of the site's folder of that name. */
  constructor(embed: URL, forecast: Forecast) {
    this.#embed = embed;
    this.#forecast = forecast;
  }

  /** Starts fetching what a text will need, and names its engine. With no text, any engine that is at hand will do. */
  prepare(text: string): EngineName {
    if (!text && this.#lastEngine) return this.#lastEngine;
    const names = this.#forecast(text);
    for (const name of names) void this.get(name);
    return (this.#lastEngine = names[0]);
  }

  get workerScript(): URL {
    return new URL("worker.js", this.#embed);
  }

  /** A module whose download failed is asked for again the next time. */
  get(name: ModuleName): Promise<WebAssembly.Module> {
    let module = this.#compiled.get(name);
    if (!module) {
      const folder = name === "api" || name === "app" ? `../${name}/` : "";
      this.#compiled.set(name, (module = compile(new URL(`${folder}${name}.wasm`, this.#embed))));
      module.catch(() => this.#compiled.delete(name));
    }
    return module;
  }
}

/** Not `compileStreaming`, which refuses a file that a static host serves under the wrong type. */
async function compile(url: URL): Promise<WebAssembly.Module> {
  return WebAssembly.compile(await (await fetch(url)).arrayBuffer());
}
