// Reads the table of one system on two tiers of LongArc 2.

import assert from "node:assert/strict";

import { PHONE, assertFitsWidth, withPage } from "./harness.mjs";

await withPage(
  process.argv[2],
  async (page) => {
    const plot = page.locator("figure", { hasText: "against tokens of history" });
    const line = await plot.locator(".series").evaluate((it) => {
      return ["x1", "x2", "y1", "y2"].map((name) => parseFloat(it.getAttribute(name) ?? ""));
    });
    assert.ok(line[0] < line[1] && line[2] < line[3], `it should fall to the right: ${line}`);
    const differences = page.locator("section", { hasText: "Paired differences between tiers" });
    assert.equal(await differences.locator("tbody tr").count(), 1);
    await assertFitsWidth(page);
  },
  { viewport: PHONE },
);
