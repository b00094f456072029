// The service worker: the app opens with no network, and is never stale or mixed.

import { appendFileSync, cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { expect, serve, test, Workbench } from "./support/index.ts";
import { shell } from "./support/programs.ts";

const EXAMPLE = "examples/lcra/first-fit.lcra";

test.use({ serviceWorkers: "allow" });

const release = (page: Page) => page.locator("meta[name=release]").getAttribute("content");
const exampleIn = (page: Page) => page.evaluate(async (path) => (await fetch(path)).text(), EXAMPLE);

/** Waits until the page's release is stored, and the page is known to be of it. */
async function stored(page: Page): Promise<void> {
  const isStored = async (name: string | null) => {
    const registration = await navigator.serviceWorker.getRegistration();
    const [files, clients] = [`regscope ${registration?.scope} ${name}`, `regscope ${registration?.scope} clients`];
    const isSettled = navigator.serviceWorker.controller?.state === "activated" && !registration?.installing && !registration?.waiting;
    return isSettled && (await caches.has(files)) && (await (await caches.open(clients)).keys()).length > 0;
  };
  await expect.poll(async () => page.evaluate(isStored, await release(page))).toBe(true);
}

test("once loaded from a sub-path, all of the app works with its host gone", async ({ page, bench }) => {
  const host = await serve("dist", "/tools/regscope");
  await page.goto(`${host.origin}/tools/regscope/`);
  await stored(page);
  host.close();
  for (const path of ["#/example/shader/denoise.frag", "index.html#/example/banks/gemm.banks"]) {
    await page.goto("about:blank");
    await page.goto(`${host.origin}/tools/regscope/${path}`);
    await expect(bench.summary).toContainText("checked");
  }
  await bench.type("lcra\nregisters 1\nnode a: vec2");
  await bench.click("Last step");
  await expect(bench.summary).toContainText("1 register");
  await page.getByRole("link", { name: "Lessons", exact: true }).click();
  await page.getByRole("link", { name: /^3\. / }).click();
  await expect(page.getByRole("button", { name: /^Part 2/ })).toBeVisible();
  await page.getByRole("link", { name: "Lessons", exact: true }).click();
  const [template] = await Promise.all([page.waitForEvent("download"), page.getByText("Save a template").click()]);
  expect(readFileSync(await template.path(), "utf8")).toBe(readFileSync("static/lessons/template.md", "utf8"));
});

for (const fault of ["stalls", "cuts"]) {
  test(`the stored app opens when the host sends headers and then ${fault} the page`, async ({ page, site, bench }) => {
    await page.goto("/");
    await stored(page);
    site.handle("/", (response) => {
      response.writeHead(200, { "Content-Type": "text/html", "Content-Length": 5000 });
      response.write("<!doctype html><title>", () => fault === "cuts" && response.destroy());
    });
    await page.reload();
    await expect(bench.summary).toContainText("checked");
  });
}

test("a new release shows at the next load, and an open tab keeps its own", async ({ page, context }) => {
  const folder = test.info().outputPath("site");
  cpSync("dist", folder, { recursive: true });
  const host = await serve(folder);
  await page.goto(host.origin);
  await stored(page);

  appendFileSync(join(folder, EXAMPLE), "# second release\n");
  await shell(`node target/package/stamp.mjs '${folder}' target/package/offline.js`, ".");
  const tab = await context.newPage();
  await tab.goto(host.origin);
  expect(await release(tab)).not.toBe(await release(page));
  expect(await exampleIn(tab)).toContain("second release");
  await stored(tab);
  expect(await exampleIn(page)).not.toContain("second release");

  host.close();
  await page.reload();
  await new Workbench(page).settled();
  expect(await exampleIn(page)).toContain("second release");
});

test("a half-copied release is not stored", async ({ page, site, errors }) => {
  site.add(`/${EXAMPLE}`, "lcra\nregisters 1\nnode other: vec2");
  await page.goto("/");
  const ending = await page.evaluate(async () => {
    const worker = (await navigator.serviceWorker.register("offline.js")).installing;
    await new Promise((resolve) => worker?.addEventListener("statechange", resolve));
    return [worker?.state, await caches.keys()];
  });
  expect(ending).toEqual(["redundant", []]);
  expect(errors.splice(0).filter((error) => !/integrity|Failed to fetch/.test(error))).toEqual([]);
});
