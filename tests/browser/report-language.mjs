// Reads a report with one Chinese question and one English.

import assert from "node:assert/strict";

import { withPage } from "./harness.mjs";

await withPage(process.argv[2], async (page) => {
  const languages = (selector) =>
    page.locator(selector).evaluateAll((all) => all.map((it) => it.closest("[lang]").lang));
  assert.deepEqual(await languages(".question"), ["zh", "en"]);
  await page.locator(".query > summary").last().click();
  await page.locator(".evidence-list").waitFor();
  assert.deepEqual(await languages(".answer:first-child > *"), ["en", "zh"]);
  assert.deepEqual(await languages(".evidence-list .what > :last-child"), ["zh"]);
});
