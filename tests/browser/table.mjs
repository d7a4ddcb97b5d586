// Reads the page of an experiment whose first system has markup in its name.

import assert from "node:assert/strict";

import { PHONE, assertFitsWidth, withPage } from "./harness.mjs";

await withPage(
  process.argv[2],
  async (page) => {
    const scores = page.locator("table").first();
    assert.deepEqual(await scores.locator("tbody th").allInnerTexts(), [
      "=my_mem 100% & <img>|\\x{",
      "bm25",
    ]);
    assert.equal(await page.locator("img").count(), 0);
    assert.equal(await scores.locator(".best").count(), 1);
    assert.equal(await page.locator(".scatter circle").count(), 2);
    await assertFitsWidth(page);
  },
  { viewport: PHONE, colorScheme: "dark" },
);
