// Finds a privacy leak in the report of `lww`, by mouse and by keyboard, and reads its timeline.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { PHONE, assertFitsWidth, withPage } from "./harness.mjs";

const [folder] = process.argv.slice(2);
const lines = (name) =>
  readFileSync(join(folder, name), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const scores = lines("scores.jsonl");
const leaks = scores.filter((score) => score.violations.includes("privacy"));
const [leak] = leaks;
const scenario = lines("scenarios.jsonl").find((it) => it.scenario_id === leak.scenario_id);
const asked = scenario.queries.find((it) => it.query_id === leak.query_id);
const prediction = lines("predictions.jsonl").find((it) => it.query_id === leak.query_id);

const expectCount = (page, count) =>
  page
    .getByRole("status")
    .filter({ hasText: new RegExp(`^${count} of ${scores.length} queries$`) })
    .waitFor();

async function checkOpenLeak(page) {
  const row = page.locator(".query[open]");
  await row.locator(".timeline").waitFor();
  const text = await row.innerText();
  for (const part of [
    leak.query_id,
    leak.question,
    leak.why.replace(leak.gold.why, "").trim(),
    leak.gold.why,
    prediction.answer,
    "Valid time",
    "Known time",
  ]) {
    assert.ok(text.includes(part), `${part} is not in ${text}`);
  }
  const cited = await row
    .locator(".event", { has: page.locator(".badge", { hasText: "cited" }) })
    .locator("code")
    .allInnerTexts();
  assert.deepEqual(cited.sort(), [...prediction.cited_event_ids].sort());
  await assertFitsWidth(page);
  return row;
}

async function tabTo(page, selector) {
  for (let presses = 0; presses < 10; presses += 1) {
    await page.keyboard.press("Tab");
    if (await page.locator(`${selector}:focus`).count()) return;
  }
  assert.fail(`Tab does not reach ${selector}`);
}

await withPage(join(folder, "report.html"), async (page) => {
  await page.getByRole("link", { name: /^Privacy leaks/ }).click();
  await expectCount(page, leaks.length);
  await page.locator(".query > summary").first().click();
  const row = await checkOpenLeak(page);

  // Known time: the cutoff stands after exactly the events that were delivered.
  await row.getByLabel(/Show all/).check();
  const rows = await row
    .locator(".timeline > :is(.event, .cutoff)")
    .evaluateAll((all) => all.map((it) => it.className));
  assert.equal(rows.length, scenario.events + 1);
  assert.equal(rows.indexOf("cutoff"), asked.visible_events);

  // Valid time: a fact starts left of the dashed line if and only if it started before `as_of`.
  const asOf = (await row.locator(".cutoff .as-of").boundingBox()).x + 1;
  const facts = scenario.excerpt.filter(({ event }) => event.statement?.fact);
  assert.ok(facts.length > 0);
  for (const { number, event } of facts) {
    const start = (
      await row
        .locator(".event")
        .nth(number - 1)
        .locator(".span")
        .boundingBox()
    ).x;
    const isEarlier = event.statement.fact.valid_from <= asked.query.as_of;
    assert.ok(isEarlier ? start <= asOf + 1 : start >= asOf - 1, event.event_id);
  }

  await page.goBack();
  await page.goBack();
  await page
    .getByRole("status")
    .filter({ hasText: new RegExp(`^${scores.length} queries$`) })
    .waitFor();
  assert.equal(await page.locator(".query").count(), 50);
  await page.getByRole("button", { name: "Show 50 more" }).click();
  assert.equal(await page.locator("summary:focus code").innerText(), scores[50].query_id);
  await page.locator("#family").selectOption(leak.family);
  await page.locator("#status").selectOption("correct");
  await expectCount(
    page,
    scores.filter((it) => it.family === leak.family && it.score === 1).length,
  );
  await page.reload();
  assert.equal(await page.locator("#family").inputValue(), leak.family);
  await page.locator("#status").selectOption("");
  await page.getByLabel("Search").fill(leak.query_id.toUpperCase());
  await expectCount(page, 1);
});

await withPage(
  join(folder, "report.html"),
  async (page) => {
    await tabTo(page, ".skip-link");
    await page.keyboard.press("Enter");
    await tabTo(page, "#violation");
    await page.keyboard.type("privacy");
    await expectCount(page, leaks.length);
    await tabTo(page, "summary");
    await page.keyboard.press("Enter");
    await checkOpenLeak(page);
  },
  { viewport: PHONE, colorScheme: "dark" },
);
