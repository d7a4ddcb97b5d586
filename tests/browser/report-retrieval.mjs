// Reads the reports of `bm25` on LoCoMo's conv-26, with ten citations and with fifty.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { PHONE, assertFitsWidth, withPage } from "./harness.mjs";

const [folder] = process.argv.slice(2);
const scores = readFileSync(join(folder, "ten/scores.jsonl"), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

async function open(page, id) {
  await page.goto(`${page.url().split("#")[0]}#queries?query=${id}`);
  const row = page.locator(".query[open]", { hasText: id });
  await row.locator(".evidence-list").waitFor();
  return row;
}
const verdict = (row) => row.locator("> summary > .badge").innerText();
const findings = (row) => row.locator(".evidence-list .badge").allInnerTexts();

await withPage(join(folder, "ten/report.html"), async (page) => {
  assert.equal(await page.locator("h1").innerText(), "bm25 on LoCoMo");
  assert.doesNotMatch(await page.locator("main").innerText(), /share@/);
  const row = await open(page, "conv-26-q15");
  assert.equal(await verdict(row), "partly found");
  assert.deepEqual(await findings(row), ["missed", "missed", "found at rank 4", "missed"]);
  assert.match(await row.locator(".evidence-list").innerText(), /off to go swimming with the kids/);
  assert.match(await row.locator(".ranking li").first().innerText(), /^Rank 1[^]*You drew it\?/);

  // The status and the reason follow the metric.
  const found = scores.filter((score) => score.measures.evidence_recall_at_10 === 1);
  const unanswered = await open(page, found.find((score) => score.measures.f1 === 0).query_id);
  assert.equal(await verdict(unanswered), "found");
  assert.match(await unanswered.locator(".facts").innerText(), /The evidence was found at rank/);
  await page.locator("#metric").selectOption("f1");
  assert.equal(await verdict(unanswered), "wrong");
  await unanswered.locator(".facts dd", { hasText: "F1" }).waitFor();
  await page.locator("#metric").selectOption("");
  await page.locator("#status").selectOption({ label: "found" });
  assert.equal(await page.locator("#count").innerText(), `${found.length} of 199 queries`);

  await page.locator("#status").selectOption("");
  for (const words of ["activities partake", "pottery, camping, painting", "You drew it?"]) {
    await page.getByLabel("Search").fill(words);
    assert.ok((await page.locator(".origin code").allInnerTexts()).includes("conv-26-q15"), words);
    assert.ok((await page.locator(".query").count()) < 20, words);
  }
});

await withPage(
  join(folder, "fifty/report.html"),
  async (page) => {
    const row = await open(page, "conv-26-q8");
    assert.equal(await verdict(row), "missed");
    assert.deepEqual(await findings(row), ["found at rank 35, too low for recall@10"]);
    assert.equal(await row.locator(".ranking li").count(), 35);
    assert.doesNotMatch(await row.locator(".ranking").innerText(), /no turn with this id/);
    await assertFitsWidth(page);
    await page.locator("#metric").selectOption({ label: "recall@50" });
    await row.locator(".evidence-list").waitFor();
    assert.deepEqual([await verdict(row), await findings(row)], ["found", ["found at rank 35"]]);
  },
  { viewport: PHONE, colorScheme: "dark" },
);
