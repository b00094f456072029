// Pages that embed figures.

import { readdirSync, readFileSync } from "node:fs";

export const LABS = ["program", "lcra", "banks", "schedule", "copies"];

export const example = (path: string): string => readFileSync(`static/examples/${path}`, "utf8");

/** The examples of a folder, as `folder/file`. */
export const examplesOf = (folder: string): string[] =>
  readdirSync(`static/examples/${folder}`).flatMap((file) => (file === "index.json" ? [] : [`${folder}/${file}`]));

export const figureOf = (source: string, attributes = ""): string =>
  `<regscope-view ${attributes}><script type="text/plain">${source}</script></regscope-view>`;

export const host = (body: string, folder = ""): string =>
  `<!doctype html><script type="module" src="${folder}/embed/regscope.js"></script>${body}`;
