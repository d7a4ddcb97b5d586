// Searches a report of 20,000 queries, which had no room for all their details.

import assert from "node:assert/strict";

import { withPage } from "./harness.mjs";

await withPage(process.argv[2], async (page) => {
  assert.equal(await page.locator("#count").innerText(), "20,000 queries");
  assert.match(
    await page.locator("#cuts").innerText(),
    /lists [\d,]+ queries without their events/,
  );
  assert.equal(await page.locator(".query").count(), 50);
  await page.getByLabel("Search").fill("q19999");
  await page.locator(".query > summary", { hasText: "Number 19999" }).click();
  await page.getByText("explain RUN q19999").waitFor();
});
