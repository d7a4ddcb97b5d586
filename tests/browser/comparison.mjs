// Reads the comparison of `sqlite` with two settings of `bm25`, on a phone.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { PHONE, assertFitsWidth, withPage } from "./harness.mjs";

const [folder] = process.argv.slice(2);
const { runs } = JSON.parse(readFileSync(join(folder, "comparison.json"), "utf8"));
const { broken } = runs[1].against_first;

await withPage(
  join(folder, "comparison.html"),
  async (page) => {
    const verdict = page.locator("h1");
    assert.match(
      await verdict.innerText(),
      /^bm25 \(top-k=1\) is worse than sqlite: -[\d.]+ points of macro accuracy .*\.$/,
    );
    const { y, height } = await verdict.boundingBox();
    assert.ok(y + height < PHONE.height / 2, "the verdict needs no scrolling");
    assert.deepEqual(await page.locator(".runs tbody th").allInnerTexts(), [
      "sqlite",
      "bm25 (top-k=1)",
      "bm25 (top-k=5)",
    ]);

    const list = page.locator(".changed", { hasText: /^\s*Broken/ }).first();
    assert.ok(broken.length > 500);
    assert.match(await list.locator("summary").innerText(), /the first 500 are listed/);
    await list.locator("summary").click();
    const query = broken[400];
    await list.getByRole("searchbox").fill(query.query_id);
    assert.equal(await list.getByRole("status").innerText(), "1 of the 500 listed");
    const shown = list.locator("article:visible");
    assert.deepEqual(await shown.locator("dt").allInnerTexts(), [
      "Gold",
      "sqlite",
      "bm25 (top-k=1)",
    ]);
    const answers = await shown.locator("dd").allInnerTexts();
    [query.gold, query.before.prediction, query.after.prediction].forEach((text, at) =>
      assert.ok(answers[at].startsWith(text), answers[at]),
    );
    await assertFitsWidth(page);
  },
  { viewport: PHONE, colorScheme: "dark" },
);
