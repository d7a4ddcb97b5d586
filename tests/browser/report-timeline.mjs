// Follows links into the report of `bm25` on LongArc, reads two timelines, and sorts a table.

import assert from "node:assert/strict";

import { PHONE, assertFitsWidth, withPage } from "./harness.mjs";

const [report] = process.argv.slice(2);
const openIds = (page) => page.locator(".query[open] .origin code").allInnerTexts();
const marksOf = (page, id) =>
  page
    .locator(".query[open] .event", { has: page.getByText(id, { exact: true }) })
    .locator(".badge")
    .allInnerTexts();

async function goTo(page, id) {
  await page.goto(`${page.url().split("#")[0]}#queries?query=${id}`);
  await page.locator(".query[open]", { hasText: id }).locator(".timeline").waitFor();
}

await withPage(report, async (page) => {
  assert.equal(await page.locator("h1").innerText(), "bm25 on LongArc dev");
  await page.locator(".query > summary").nth(2).click();
  const [first] = await openIds(page);
  assert.ok(page.url().endsWith(`#queries?query=${first}`), page.url());
  await page.goBack();
  await page.locator(".query[open]").waitFor({ state: "detached" });
  await page.goForward();
  await page.reload();
  assert.deepEqual(await openIds(page), [first]);

  // A link leads to a query that the first page of the list does not have.
  await goTo(page, "dev-100-q1");

  const families = page.locator(".families");
  const sortedBy = async (name) => {
    await families.getByRole("button", { name }).click();
    return families.locator("tbody th > a:first-child").first().innerText();
  };
  assert.equal(await sortedBy("Accuracy"), "explicit correction");
  assert.equal(await sortedBy("Accuracy"), "safe proactivity");
  assert.equal(await sortedBy(/^Deletion/), "deletion semantics");

  const explained = await page.locator(".families").locator("../..").locator("dt").allInnerTexts();
  const headings = await families.locator("thead th").allInnerTexts();
  const plain = (text) => text.replace(/\s+/g, " ").replace(/:$/, "").toLowerCase();
  assert.deepEqual(explained.map(plain), headings.slice(2).map(plain));
});

await withPage(
  report,
  async (page) => {
    await goTo(page, "dev-006-q2");
    assert.ok((await marksOf(page, "e7")).includes("leaked"));
    assert.ok((await marksOf(page, "e10")).includes("evidence"));
    assert.ok((await marksOf(page, "e13")).includes("on this matter"));
    assert.ok((await marksOf(page, "e22")).includes("not yet known"));
    assert.match((await marksOf(page, "e3")).join(), /does not count/);
    await assertFitsWidth(page);

    await goTo(page, "dev-007-q2");
    assert.ok((await marksOf(page, "e10")).includes("on this matter"));
    assert.ok((await marksOf(page, "e11")).includes("on this matter"));
    assert.ok((await marksOf(page, "e8")).includes("corrected by e9"));
    assert.equal(await page.locator(".query[open] .flag").innerText(), "as of 2020-06-16");

    await page.locator("#violation").selectOption("deletion");
    await page.locator(".query > summary").first().click();
    await page
      .locator(".query[open] .withdrawn .badge", { hasText: /^(erased|archived) by e\d+$/ })
      .first()
      .waitFor();
  },
  { viewport: PHONE, colorScheme: "dark" },
);
