// Holds the JavaScript API against the native command, on a folder of real data and on shaders.
// usage: compare bench|corpus DIR COMMAND

import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { isDeepStrictEqual } from "node:util";
import type { Options } from "../api/options.ts";
import type { Tagged } from "../api/results.ts";
import { sensitiveShaders } from "./sensitive-shaders.ts";

type Job = "run" | "explain";

const ROUNDS = 3;
const JOBS = [["run", "classic"], ["run", "tuned"], ["explain", "classic"]] as const;
const SHADER_TARGETS = ["midgard", "adreno", "nvidia", "intel-xehpg"];
const [mode, data = "", command = ""] = process.argv.slice(2);
const [PROBLEMS, PROGRAMS] = ["lcra_problems.jsonl.gz", "programs.jsonl.gz"];
const api: Record<`${Job}All`, (input: Uint8Array, options: Options) => AsyncIterable<Tagged>> = await import(
  pathToFileURL("dist/api/regscope.js").href
);

function native(job: Job, input: Uint8Array, { strategy = "classic", target, time }: Options): Tagged[] {
  const words = [job, "-", "--json", "--strategy", strategy, ...(target ? ["--target", target] : []), ...(time ? ["--time"] : [])];
  const { stdout, stderr, status, error } = spawnSync(command, words, { input, encoding: "utf8", maxBuffer: Infinity });
  if (status !== 0) throw new Error(`${command} ${words.join(" ")} failed: ${error?.message ?? stderr}`);
  return stdout.trimEnd().split("\n").map((line) => JSON.parse(line));
}

/** Each side's results, once they are known to be the same. */
async function both(job: Job, file: string, options: Options, input: Uint8Array = readFileSync(join(data, "midgard", file))): Promise<[Tagged[], Tagged[]]> {
  const [expected, found]: [Tagged[], Tagged[]] = [native(job, input, options), []];
  for await (const result of api[`${job}All`](input, options)) found.push(result);
  const differing = expected.filter((result, index) => !isDeepStrictEqual({ ...result, time_ns: 0 }, { ...found[index], time_ns: 0 }));
  if (differing.length > 0 || found.length !== expected.length) {
    const ids = differing.slice(0, 5).map(({ id }) => id);
    throw new Error(`${job} ${file} ${JSON.stringify(options)}: ${found.length} results for ${expected.length}; ${differing.length} differ, such as ${ids.join(", ")}`);
  }
  return [expected, found];
}

async function corpus(): Promise<void> {
  for (const file of [PROBLEMS, PROGRAMS]) {
    for (const [job, strategy] of JOBS) {
      const [results] = await both(job, file, { strategy });
      console.log(`${file}, ${job}, ${strategy}: ${results.length} results, identical in WebAssembly and native`);
    }
  }
  for (const [name, shader] of Object.entries(sensitiveShaders())) {
    for (const target of SHADER_TARGETS) {
      for (const [job, strategy] of JOBS) await both(job, name, { strategy, target }, new TextEncoder().encode(shader));
    }
    console.log(`${name}: ${SHADER_TARGETS.length * JOBS.length} results, identical in WebAssembly and native`);
  }
}

async function bench(): Promise<void> {
  for (const file of [PROBLEMS, PROGRAMS]) {
    const rounds: [Tagged[], Tagged[]][] = [];
    while (rounds.length < ROUNDS) rounds.push(await both("run", file, { time: true }));
    const milliseconds = (results: Tagged[]) => results.reduce((sum, { time_ns = NaN }) => sum + time_ns, 0) / 1e6;
    const best = (side: 0 | 1) => Math.min(...rounds.map((round) => milliseconds(round[side])));
    console.log(
      `${file}, ${rounds[0]?.[0].length} inputs: native ${best(0).toFixed(2)} ms, WebAssembly in Node.js ${process.version} ` +
        `${best(1).toFixed(2)} ms: ${(best(1) / best(0)).toFixed(2)} times native`,
    );
  }
}

console.log("\n## api");
await (mode === "bench" ? bench() : corpus()).catch((error: Error) => {
  console.log(`FAILED: ${error.message}`);
  process.exitCode = 1;
});
