// What a run gives. The fields are those of `regscope run --json`; each lab's page describes them all.

import type { Strategy } from "./choices.ts";

export interface LcraResult {
  success: boolean;
  /** Each node's start in bytes. */
  solutions: (number | null)[];
  failing_node: number | null;
  best_spill_node: number | null;
  /** Used in the first class. */
  registers: number;
}

export interface ProgramResult {
  checked: boolean;
  registers: number;
  /** For each register class that has a budget, by its name. */
  classes: Record<string, { registers: number; budget: number }>;
  threads: number;
  instructions: number;
  spills: number;
  fills: number;
  moves: number;
  listing: string;
  strategy: Strategy;
  /** Whose algorithm that is, in words. */
  algorithm: string;
  /** What was left out of the input, if anything was. */
  notes?: string[];
}

export interface BanksResult {
  /** One for each operation. */
  results: (number | [number, number] | "out_of_registers" | null)[];
  dump: string;
}

export interface ScheduleResult {
  depth: number[];
  order: (number | "nop")[];
  regs: (string | null)[];
  legalized: [instruction: number | "nop" | "end", flags: string, repeat: number][] | null;
}

export interface CopiesResult {
  /** Such as `["copy", "r2", "r6"]`. For virtual copies, objects. */
  instrs: (unknown[] | Record<string, unknown>)[];
  /** For virtual copies. */
  temps?: unknown[][];
}

/** Which fields are there depends on the input. Name the kind that you expect, as in `run<LcraResult>(text)`. */
export type RunResult = Partial<LcraResult & ProgramResult & BanksResult & ScheduleResult & CopiesResult> &
  Record<string, unknown>;

export interface Explanation {
  cause: "none" | "pressure" | "fragmentation" | "order" | "constraint" | "allocator" | "unknown";
  witness: Record<string, unknown> | null;
  /** The best first. */
  fixes: Record<string, unknown>[];
  /** When the cause is `order`: an allocation that fits. */
  solutions?: (number | null)[];
  [field: string]: unknown;
}

/** What every result has. */
export interface Tagged {
  /** The input's own, or null. */
  id: unknown;
  /** With the `time` option. */
  time_ns?: number;
}

/** Stands in a batch for an input that was refused. */
export interface Refusal {
  id: unknown;
  error: string;
}

export interface Outline {
  lab: "program" | "lcra" | "banks" | "schedule" | "copies";
  /** Steps run from 0 to one below this. */
  stepCount: number;
  summary: string;
  views: string[];
  phases: { name: string; start: number }[];
  marks: { kind: "failure" | "spill" | "peak" | "nop" | "cycle" | "warning"; step: number }[];
}

export interface State {
  step: number;
  /** A name for the step that keeps its meaning in later releases. */
  anchor: string;
  phase: string | null;
  /** What was decided, and why. */
  sentence: string;
  /** The line of the input that the step is about. */
  line: number | null;
  detailCount: number;
  /** Each view in words: the whole, and every part in sight. */
  views: Record<string, { description: string; parts: string[] }>;
}
