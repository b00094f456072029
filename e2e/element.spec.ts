import { gzipSync } from "node:zlib";
import type { Page } from "@playwright/test";
import { example, figureOf, host, LABS } from "./support/figures.ts";
import { expect, serve, test, Workbench } from "./support/index.ts";

const firstExample = (lab: string) => example(`${lab}/${JSON.parse(example(`${lab}/index.json`))[0].file}`);
const FIRST_FIT = example("lcra/first-fit.lcra");

const figure = (attributes = "", source = FIRST_FIT) => figureOf(source, attributes);

async function recordEvents(page: Page) {
  const events: string[] = [];
  await page.exposeFunction("record", (event: string) => events.push(event));
  await page.addInitScript(`for (const kind of ["ready", "step", "error"])
    addEventListener("regscope-" + kind, ({ detail }) => record(kind + " " + (detail.message ?? detail.step)))`);
  return events;
}

test("properties and events follow the contract", async ({ page, site }) => {
  const events = await recordEvents(page);
  await page.goto(site.add("/host.html", host(`${figure('views="map,matrix" step="12"')}<regscope-view></regscope-view>`)));
  const [view, silent] = [page.locator("regscope-view").first(), page.locator("regscope-view").last()];
  await expect.poll(() => events).toEqual(["step 12", "ready 12"]);
  await expect(view.locator(".picture")).toHaveCount(2);
  expect(await view.evaluate((view) => [view.step, view.stepCount, view.source])).toEqual([12, 15, FIRST_FIT.trimEnd()]);

  await view.evaluate((view) => (view.step = 13));
  await expect.poll(() => events.at(-1)).toBe("step 13");
  await expect(view.locator(".sentence")).toContainText("No place for light");

  await view.evaluate((view) => (view.source = "lcra\nregisters many"));
  await expect.poll(() => events.at(-1)).toMatch(/^error line 2, column 11: expected a number/);
  await expect(silent.locator(".figure")).toHaveCount(0);

  await silent.evaluate((view) => Object.assign(view, { source: "lcra\nregisters 1\nnode a: vec2", step: 1 }));
  await expect(silent.locator(".sentence")).toContainText("a goes to r0.x");
  expect(events.filter((event) => event.startsWith("ready"))).toEqual(["ready 12", "ready 1"]);
});

test("src loads a file, gzipped or not, and a missing one is an error", async ({ page, site, errors }) => {
  site.add("/problem.gz", gzipSync(FIRST_FIT));
  await page.goto(site.add("/host.html", host('<regscope-view src="problem.gz" step="fail"></regscope-view>')));
  await expect(page.locator(".sentence")).toContainText("No place for light");
  await page.locator("regscope-view").evaluate((view) => view.setAttribute("src", "missing.lcra"));
  await expect(page.getByRole("alert")).toContainText("missing.lcra could not be read: status 404");
  expect(errors.splice(0)).toEqual([expect.stringContaining("404")]);
});

test("a range, autoplay and editing", async ({ page, site }) => {
  await page.goto(site.add("/host.html", host(figure('from="place pos" to="place nrm" autoplay editable'))));
  await expect(page.locator(".sentence")).toContainText("nrm goes to r1.x");
  await expect(page.getByRole("button", { name: "Play" })).toBeVisible();
  await page.getByRole("button", { name: "First step" }).click();
  await expect(page.locator(".sentence")).toContainText("pos goes to r0.x");
  await page.getByRole("textbox", { name: "Input" }).fill("lcra\nregisters 2\nnode big: vec4\nnode pos: vec3\nlive together big, pos");
  await expect(page.locator(".sentence")).toContainText("pos goes to r1.x");
});

test("styles and keys stay inside, and the theme follows the host", async ({ page, site }) => {
  const style = "<style>body { letter-spacing: 9px } button { display: none } .night { color: #eee; background: #111 }</style>";
  await page.goto(site.add("/host.html", host(`${style}<p class="sentence" id="own">host</p>${figure('step="3"')}`)));
  const view = page.locator("regscope-view");
  await expect(view.locator(".sentence")).toHaveCSS("letter-spacing", "normal");
  await expect(page.locator("#own")).toHaveCSS("font-size", "16px");
  await page.evaluate(() => addEventListener("keydown", ({ key }) => (document.title += key)));
  await page.keyboard.press("ArrowRight");
  await view.getByRole("slider").press("ArrowLeft");
  await expect(view.getByRole("slider")).toHaveAttribute("aria-valuenow", "2");
  await expect(page).toHaveTitle("ArrowRight");

  await expect(view.locator(".figure")).toHaveCSS("background-color", "rgb(255, 255, 255)");
  await page.evaluate(() => document.body.classList.add("night"));
  await expect(view.locator(".figure")).toHaveCSS("background-color", "rgb(23, 27, 36)");
  await view.evaluate((view) => view.setAttribute("theme", "light"));
  await expect(view.locator(".figure")).toHaveCSS("background-color", "rgb(255, 255, 255)");
});

test("twenty figures of every lab share their downloads and one worker, and free it", async ({ page, site }) => {
  const figures = Array.from({ length: 20 }, (_, index) => figure('step="1"', firstExample(LABS[index % LABS.length])));
  await page.goto(site.add("/host.html", host(figures.join(""))));
  const views = await page.locator("regscope-view").all();
  await expect(views[0].locator(".sentence")).toBeVisible();
  await expect(views[19].locator(".figure")).toHaveCount(0);
  for (const view of views) {
    await view.scrollIntoViewIfNeeded();
    await expect(view.locator(".sentence")).not.toBeEmpty();
  }
  await views[7].getByRole("button", { name: "Step forward" }).click();
  const steps = () => page.locator("regscope-view").evaluateAll((views) => views.map((view) => view.step));
  expect(await steps()).toEqual(views.map((_, index) => (index === 7 ? 2 : 1)));
  expect(new Set(site.requests).size).toBe(site.requests.length);
  expect(page.workers()).toHaveLength(1);
  await page.evaluate(() => document.body.replaceChildren());
  await expect.poll(() => page.workers().length).toBe(0);
});

test("it works from a sub-path and from another origin, each under its policy", async ({ page, site }) => {
  const other = await serve("dist", "/tools/regscope");
  const policies = [
    [other, "/tools/regscope", "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'"],
    [site, `${other.origin}/tools/regscope`, `default-src 'none'; script-src ${other.origin} 'wasm-unsafe-eval'; connect-src ${other.origin}; worker-src blob: ${other.origin}`],
  ] as const;
  for (const [server, folder, policy] of policies) {
    await page.goto(server.add("/host.html", host(figure('step="fail" editable'), folder), { "Content-Security-Policy": policy }));
    await expect(page.locator(".sentence")).toContainText("No place for light");
    await expect(page.locator(".token-keyword").first()).toHaveCSS("color", "rgb(36, 86, 214)");
    await page.locator(".picture canvas").press("ArrowDown");
    await expect(page.locator(".tip")).toBeVisible();
  }
  other.close();
});

test("Open in Regscope keeps the state", async ({ page, site, context }) => {
  await page.goto(site.add("/host.html", host(figure('step="place fog" registers="5" select="base"'))));
  await page.getByRole("button", { name: "Step forward" }).click();
  await expect(page.locator(".sentence")).toContainText("light goes to r4.x");
  const [tab] = await Promise.all([context.waitForEvent("page"), page.getByRole("button", { name: "Open in Regscope" }).click()]);
  const bench = new Workbench(tab);
  await expect(bench.sentence).toContainText("light goes to r4.x");
  await expect(bench.notes).toContainText("base is 16 bytes");
});
