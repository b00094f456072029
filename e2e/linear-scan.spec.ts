import { expect, test } from "./support/index.ts";

test("the example steps through the scan", async ({ bench, page }) => {
  await bench.open("program/scan.txt");
  await expect(page.getByRole("combobox", { name: "strategy" })).toHaveValue("linear-scan");
  const intervals = bench.description("intervals");
  await expect(bench.sentence).toContainText("%y gets r2.");
  await expect(intervals).toContainText("Active, by their ends: %x r1, %y r2 and %bias r0. Free: nothing.");
  await bench.click("Step forward");
  await expect(bench.sentence).toContainText("Of the active intervals %bias ends last, on line 13");
  await expect(intervals).toContainText("%bias: line 5 to line 13, spilled");
  await bench.click("Step forward");
  await bench.click("Step forward");
  await expect(bench.sentence).toContainText("%x and %y expire.");
  await expect(intervals).toContainText("Free: r1 and r2.");
  await bench.stepTo("The reload of %bias gets r1.");
  await bench.clickPart("intervals", "%bias: line 5");
  await expect(bench.notes).toContainText("%bias");
});

test("Predict asks which interval is spilled", async ({ bench, page }) => {
  await bench.open("program/scan.txt");
  await bench.click("Predict");
  await expect(page.getByText("Which interval is spilled?")).toBeVisible();
  await bench.click("%x");
  await expect(page.getByText("ends on line 9, and another interval ends later")).toBeVisible();
});
