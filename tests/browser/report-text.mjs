// Checks that hostile text shows as text in a report, a comparison and a JUnit file.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { PHONE, assertFitsWidth, withPage } from "./harness.mjs";

const [folder, hostile] = process.argv.slice(2);
const markup = hostile.split("\u001b")[0];

async function checkText(page, places) {
  for (const place of places) {
    const text = await page.locator(place).first().textContent();
    assert.ok(text.includes(markup) && text.includes("{{7*7}}"), `${place} has ${text}`);
  }
  assert.equal(await page.locator("img").count(), 0);
  const shown = await page.locator("main").innerText();
  assert.ok(!shown.includes("\u001b") && !shown.includes("\u202e"), shown);
  assert.match(await page.title(), /<img src=x>/);
  await assertFitsWidth(page);
}

await withPage(
  join(folder, "wrong/report.html"),
  async (page) => {
    await page.locator(".families tbody th a").click();
    await page.locator("#queries:focus").waitFor();
    assert.equal(decodeURIComponent(await page.locator("#family").inputValue()), hostile);
    await page.locator(".query > summary").click();
    await page.getByText("Model calls of the query").click();
    await checkText(page, [
      ".question",
      ".origin",
      ".answer.bad",
      ".statement",
      ".fold pre >> nth=-1",
    ]);

    const junit = await page.evaluate(
      (xml) => {
        const parsed = new DOMParser().parseFromString(xml, "application/xml");
        const tags = [...parsed.querySelectorAll("*")].map((element) => element.tagName);
        return { tags, name: parsed.querySelector("testcase")?.getAttribute("name") };
      },
      readFileSync(join(folder, "junit.xml"), "utf8"),
    );
    assert.deepEqual(junit.tags, ["testsuites", "testsuite", "testcase", "failure"]);
    assert.ok(junit.name.startsWith(markup), junit.name);
  },
  { viewport: PHONE },
);

await withPage(
  join(folder, "comparison.html"),
  async (page) => {
    await page.getByText("Broken (1)").click();
    await checkText(page, [".changed article p", ".changed dd", ".differences >> nth=1"]);

    // Even markup that did get in could run nothing.
    const ran = await page.locator("body").evaluate((body) => {
      const script = body.ownerDocument.createElement("script");
      script.textContent = "document.body.id = 'ran'";
      body.append(script);
      return body.id === "ran";
    });
    assert.equal(ran, false);
  },
  { viewport: PHONE, expectedErrors: /script-src 'sha256-/ },
);
