// Shaders whose lowering would show any dependence on hash order, the width of a pointer or the maths library.

import { readdirSync, readFileSync } from "node:fs";

const EXAMPLES = "static/examples/shader";
const FUNCTIONS = ["sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "atanh", "exp", "exp2", "log", "log2"];
const WGSL_HEAD = "@group(0) @binding(0) var<storage, read_write> d: array<f32>;\n@compute @workgroup_size(64) fn main() {\n";

const each = (count: number, line: (index: number) => string): string => Array.from({ length: count }, (_, index) => `${line(index)}\n`).join("");
const fraction = (index: number): string => (0.01 + ((index * 0.6180339887) % 0.98)).toFixed(6);

/** Every variable changes in a loop and in a branch, so each has phis. */
function variables(count: number): string {
  const update = each(count, (index) => `a${index} = a${(index + 2) % count} + a${(5 * index + 1) % count};`);
  const loop = `for (var k = 0; k < i32(d[99]); k++) {\n${update}if (a0 < d[k]) {\n${update}d[k] = a1;\n}\n}\n`;
  return `${WGSL_HEAD}${each(count, (index) => `var a${index} = d[${index}];`)}${loop}${each(count, (index) => `d[${index}] = a${index};`)}}\n`;
}

/** Calls of every function on constants, each written by `number`. */
function calls(number: (digits: string) => string, arctangent: string): string[] {
  return Array.from({ length: 24 }, (_, index) => {
    const [x, y, large] = [fraction(index), fraction(index + 40), `${index + 1}.37`].map(number);
    return [...FUNCTIONS.map((name) => `${name}(${x})`), `acosh(${large})`, `pow(${large}, ${y})`, `${arctangent}(${x}, ${y})`];
  }).flat();
}

const stores = (values: string[]): string => each(values.length, (index) => `d[${index}] = ${values[index]};`);

const GENERATED: Record<string, string> = {
  "3 variables.wgsl": variables(3),
  "40 variables.wgsl": variables(40),
  "f32 constants.wgsl": `${WGSL_HEAD}${stores(calls((digits) => `${digits}f`, "atan2"))}}\n`,
  "abstract constants.wgsl": `${WGSL_HEAD}${stores(calls((digits) => digits, "atan2").map((call) => `fract(${call} * 1e13)`))}}\n`,
  "constants.comp": `#version 450\nlayout(local_size_x = 1) in;\nbuffer D { float d[]; };\nvoid main() {\n${stores([
    ...calls((digits) => digits, "atan"),
    "min(0.0, -0.0)",
    "max(-0.0, 0.0)",
    "float(floatBitsToInt(sqrt(-1.0)))",
  ])}}\n`,
};

/** By name. The examples are among them. */
export function sensitiveShaders(): Record<string, string> {
  const examples = readdirSync(EXAMPLES).filter((name) => name !== "index.json");
  return { ...GENERATED, ...Object.fromEntries(examples.map((name) => [name, readFileSync(`${EXAMPLES}/${name}`, "utf8")])) };
}
