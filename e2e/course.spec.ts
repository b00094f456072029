import { readFileSync } from "node:fs";
import { Course, LABS, LESSONS } from "./support/course.ts";
import { expect, test } from "./support/index.ts";

test("a first visit says what this is, and one press takes a step", async ({ page, bench }) => {
  await bench.open();
  const introduction = page.getByRole("region", { name: "Introduction" });
  await expect(introduction).toContainText("into registers, one decision at a time");
  const before = await bench.step();
  await bench.click("See what happens next");
  expect(await bench.step()).toBe(before + 1);
  await bench.click("Close the introduction");
  await bench.open();
  await expect(introduction).toBeHidden();
});

test("the introduction is about the first example, and goes with it", async ({ bench, page }) => {
  await bench.open();
  const introduction = page.getByRole("region", { name: "Introduction" });
  await expect(introduction).toBeVisible();
  await bench.openFile("own.txt", "copies\nr0 <- r1");
  await expect(introduction).toBeHidden();
});

test("the timeline does not mark the failure that is about to be predicted", async ({ bench, page }) => {
  const marksAhead = () =>
    page.getByRole("slider", { name: "Timeline" }).evaluate((canvas: HTMLCanvasElement) => {
      const band = canvas.getContext("2d")?.getImageData(0, 2, canvas.width, 1).data ?? [];
      return band.some((red, index) => index % 4 === 0 && red > 2 * (band[index + 1] ?? 0) + 40);
    });
  await bench.open();
  expect(await marksAhead()).toBe(true);
  await bench.click("Predict");
  await expect.poll(marksAhead).toBe(false);
  await bench.click("Last step");
  await expect.poll(marksAhead).toBe(true);
});

test("the Lessons tab lists twelve lessons, and remembers how far the reader came", async ({ page, bench }) => {
  const course = new Course(page);
  await bench.open();
  const tab = page.getByRole("link", { name: "Lessons", exact: true });
  await tab.click();
  await expect(page.locator("a.card strong")).toHaveText(LESSONS.map(({ title }, index) => `${index + 1}. ${title}`));
  await page.getByRole("link", { name: /^3\. / }).click();
  await page.getByRole("button", { name: /^Part 2/ }).click();
  await page.reload();
  await expect(page.getByRole("heading", { name: "Counting lanes is not enough" })).toBeVisible();
  await tab.click();
  await page.getByRole("link", { name: /^3\. .*At part 2/ }).click();
  await page.getByRole("button", { name: /^Part 4/ }).click();
  await course.settled();
  await tab.click();
  await expect(page.getByText("1 of 12 finished")).toBeVisible();
  page.once("dialog", (dialog) => void dialog.accept());
  await page.getByRole("button", { name: "Forget my progress" }).click();
  await expect(page.getByText("0 of 12 finished")).toBeVisible();
});

test("the prose drives the figure, in any order, and the figure opens in its lab", async ({ page, bench }) => {
  const course = new Course(page);
  await course.open("lessons/vectors/3");
  await page.getByRole("link", { name: "Place the largest first" }).click();
  await expect(course.sentence).toContainText("Solved in 2 registers");
  await page.getByRole("link", { name: "puts both scalars in r0" }).click();
  await expect(course.sentence).toContainText("gain goes to r0.y");
  await page.keyboard.press("ArrowRight");
  await expect(course.sentence).toContainText("No place for nrm");
  await bench.click("Open in the lab");
  await expect(bench.summary).toContainText("no place for nrm");
  await page.goBack();
  await expect(page.getByRole("heading", { name: "Small values get in the way" })).toBeVisible();
});

test("the last lesson's shader can be edited until it no longer spills", async ({ page, bench }) => {
  const course = new Course(page);
  await course.open("lessons/debugging/6");
  const answer = (await page.locator(".input pre").textContent()) ?? "";
  await page.getByRole("button", { name: /^Part 5/ }).click();
  await expect(course.sentence).toContainText("3 spills");
  await course.reach(bench.editor);
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(answer);
  await expect(course.sentence).toContainText("4 threads, 0 spills");
});

test("a term in a step's sentence opens its meaning, and the glossary leads to its lesson", async ({ page, bench }) => {
  await bench.open("lcra/first-fit.lcra");
  await bench.click("Last step");
  await bench.sentence.getByRole("link", { name: "benefit" }).click();
  const meaning = page.getByRole("dialog", { name: "Glossary" });
  await expect(meaning).toContainText("how much room spilling a value would make");
  await meaning.getByRole("link", { name: "The whole glossary" }).click();
  await expect(meaning).toBeHidden();
  await page.locator("#term-lane").getByRole("link").click();
  await expect(page.getByRole("heading", { name: "Registers with lanes" })).toBeVisible();
});

test("a teacher's file opens as a lesson, and again after an edit or a reload", async ({ page }) => {
  const course = new Course(page);
  await page.goto("/#/lessons");
  const [saved] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name: "Save a template" }).click()]);
  expect(saved.suggestedFilename()).toBe("my-lesson.md");
  const template = readFileSync(await saved.path(), "utf8");
  const open = (text: string) =>
    page.locator("header input[type=file]").setInputFiles({ name: "Week 1 é.md", mimeType: "", buffer: Buffer.from(text) });
  await open(template);
  await page.getByRole("link", { name: "go to the end" }).click();
  await expect(course.sentence).toContainText("Solved in 2 registers");

  const hostile = '<img src="x" onerror="document.title=1">\n\n[click](javascript:document.title=1) [typo](#stpe=end)';
  await open(template.replace("## One idea", `## Edited\n\n${hostile}`));
  for (const again of [true, false]) {
    await expect(page.locator("article")).toContainText('<img src="x" onerror="document.title=1">');
    await expect(page.locator("article").getByRole("alert")).toHaveText("Line 7: a figure has no attribute `stpe`.");
    await expect(page.locator("article img, article a[href^=javascript]")).toHaveCount(0);
    if (again) await page.reload();
  }
  await page.getByRole("link", { name: "All lessons" }).click();
  page.once("dialog", (dialog) => void dialog.accept());
  await page.getByRole("button", { name: "Remove My lesson" }).click();
  await expect(page.getByRole("link", { name: /My lesson/ })).toBeHidden();
  await open("\n");
  await expect(page.getByRole("alert")).toHaveText("Week 1 é.md could not be opened: the lesson is empty.");
});

test("an address that names nothing says so", async ({ page }) => {
  for (const path of ["lessons/none", "practice/lcra/easy/x", "worksheet/none/easy/1"]) {
    await page.goto(`/#/${path}`);
    await expect(page.getByRole("alert")).toContainText("There is no such");
  }
});

test("Predict and Do it by hand work on what the user typed", async ({ page, bench }) => {
  const course = new Course(page);
  await bench.open();
  await bench.type("lcra\nregisters 3\nnode a, b: scalar\nnode c, d: vec3\nlive together: a, b, c, d");
  await bench.click("First step");
  await bench.click("Predict");
  await expect(course.exercise).toContainText("Where does first fit put b");
  await bench.click("r0.x");
  await expect(course.verdict).toContainText("r0.x is held by a");
  await expect(bench.sentence).toContainText("a goes to r0.x");
  await bench.click("r0.y");
  await expect(bench.sentence).toContainText("b goes to r0.y");
  await expect(course.exercise).toContainText("0 of 1 right at the first try");

  await bench.click("Do it by hand");
  await course.submit("a at r0.x\nb at r1.x\nc at r0.x\nd at r1.y");
  await expect(course.verdict).toContainText("interfere, and both need r0.x");
  const answer = "a at r0.x\nb at r1.x\nc at r0.y\nd at r1.y";
  await course.submit(answer);
  await expect(course.verdict).toContainText("Valid, with 2 registers. Classic takes 3 registers; yours equals the best known.");
  await page.reload();
  await bench.click("Do it by hand");
  await expect(page.getByLabel("Your answer")).toHaveValue(answer);
});

for (const lab of LABS) {
  test(`a fresh ${lab} exercise is the same from its link, and is printed with its answers`, async ({ page }) => {
    const [course, input] = [new Course(page), page.locator("article > pre")];
    await course.open(`practice/${lab}/medium/7`);
    const source = await input.innerText();
    await course.answerOne();
    await page.getByRole("button", { name: "Do it by hand" }).click();
    await course.submitTheBestAnswer();
    const best = (await page.getByLabel("Your answer").inputValue()).trimEnd();
    await page.getByLabel("seed").fill("8");
    await page.keyboard.press("Enter");
    await expect(input).not.toHaveText(source);
    await expect(page.getByText("✓ Solved")).toBeHidden();
    await course.open(`practice/${lab}/medium/7`);
    await expect(input).toHaveText(source);
    await expect(page.getByText("✓ Solved")).toBeVisible();

    await page.getByRole("link", { name: "Worksheet" }).click();
    await expect(page.locator(".problem")).toHaveCount(3);
    await expect(page.locator(".problem > pre").first()).toHaveText(source);
    await expect(page.locator(".answers pre").first()).toHaveText(best);
    await expect(page.locator(".pictures > svg").first()).toBeVisible();
    await page.getByLabel("With answers").uncheck();
    await page.emulateMedia({ media: "print" });
    await expect(page.locator(".masthead, .unprinted, .answers").filter({ visible: true })).toHaveCount(0);
  });
}

test("a lecture shows the chosen views in large type, and follows a clicker", async ({ page, bench }) => {
  await bench.open("lcra/first-fit.lcra");
  await bench.button("Lecture").click();
  await expect(page.locator(".masthead")).toBeHidden();
  await bench.button("Masks").click();
  await expect(page.locator(".picture")).toHaveCount(2);
  expect(await bench.sentence.evaluate((element) => parseFloat(getComputedStyle(element).fontSize))).toBeGreaterThan(26);
  await page.keyboard.press("PageDown");
  await expect(bench.sentence).toContainText("No place for light");
  await page.keyboard.press(".");
  await expect(page.locator("html")).toHaveAttribute("data-lecture", "blank");
  await page.keyboard.press("PageDown");
  await expect(page.locator("html")).toHaveAttribute("data-lecture", "");
  await page.keyboard.press("PageUp");
  await expect(bench.sentence).toContainText("fog goes to r3.z");
  await page.keyboard.press("Escape");
  await expect(page.locator(".masthead")).toBeVisible();
});

test("a clicker walks a presented lesson from link to link", async ({ page }) => {
  const course = new Course(page);
  await course.open("lessons/vectors");
  await page.getByRole("button", { name: "Present" }).click();
  for (const sentence of ["pos goes to r0.x", "fog goes to r0.w", "Solved in 2 registers", "3 nodes to place"]) {
    await page.keyboard.press("PageDown");
    await expect(course.sentence).toContainText(sentence);
  }
});
