// Uploads a component to a leaderboard that has one baseline, finds it ranked, and withdraws it.

import assert from "node:assert/strict";

import { PHONE, assertFitsWidth, withPage } from "./harness.mjs";

const [address, token, component, name] = process.argv.slice(2);
const SCORING_MILLISECONDS = 600_000;

async function submit(page, withToken) {
  await page.getByLabel("Token").fill(withToken);
  await page.locator("input[type=file]").setInputFiles(component);
  await page.getByLabel("Token").press("Enter");
}

async function upload(page) {
  await page.getByRole("link", { name: "Submit", exact: true }).click();
  await page.getByRole("textbox", { name: /^Name/ }).fill(name);
  await submit(page, "longarc_wrong");
  assert.match(await page.getByRole("alert").innerText(), /token is not known/);
  assert.equal(await page.getByRole("textbox", { name: /^Name/ }).inputValue(), name);

  await submit(page, token);
  await page.getByText("Ranked 1 of 2").waitFor({ timeout: SCORING_MILLISECONDS });
  assert.equal(await page.getByRole("heading", { level: 1 }).innerText(), name);

  await page.getByRole("link", { name: "Ranking", exact: true }).click();
  const [first, second] = await page.locator("tbody tr").allInnerTexts();
  assert.ok(first.includes(name) && first.includes("<b>ada</b>") && first.includes("100%"), first);
  assert.match(second, /lww.*baseline.*safety violation/s);
  assert.equal(await page.locator(".plot circle").count(), 2);

  await page.goto(`${address}/upload`);
  await submit(page, token);
  await page.getByText("had been entered before").waitFor();
}

async function browseOnPhone(page) {
  for (const path of ["", "scoring", "seasons/1", "upload", "entries/2/manage", "entries/2"]) {
    await page.goto(`${address}/${path}`);
    await assertFitsWidth(page);
  }
  await page.keyboard.press("Tab");
  assert.equal(await page.locator(":focus").innerText(), "Skip to the content");

  // The harness fails if the report's script or style breaks the policy that it is served under.
  await page.getByRole("link", { name: /public report/ }).click();
  await page.waitForURL(/report\.html$/);
  await page.getByRole("heading", { level: 1 }).filter({ hasText: name }).waitFor();
  assert.equal(await page.evaluate("self.origin"), "null");

  await page.goto(`${address}/entries/2/manage`);
  await page.getByLabel("Token").fill(token);
  await page.getByLabel("Withdraw the entry").check();
  await page.getByRole("button", { name: "Apply" }).click();
  await page.getByText("This entry was withdrawn").waitFor();
}

await withPage(address, upload, { javaScriptEnabled: false, expectedErrors: /status of 401/ });
await withPage(address, browseOnPhone, { viewport: PHONE, colorScheme: "dark" });
