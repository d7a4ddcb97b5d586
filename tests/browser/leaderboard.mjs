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
  assert.match(await page.getByRole("alert").innerText(), /That token is not known/);
  assert.equal(await page.getByRole("textbox", { name: /^Name/ }).inputValue(), name);

  await submit(page, token);
  await page.getByText("in place 1 of 2").waitFor({ timeout: SCORING_MILLISECONDS });
  assert.equal(await page.getByRole("heading", { level: 1 }).innerText(), name);

  await page.getByRole("link", { name: "Boards", exact: true }).click();
  await page.getByRole("link", { name: "LongArc, structured track" }).click();
  const [first, second] = await page.locator("tbody tr").allInnerTexts();
  assert.ok(first.includes(name) && first.includes("<b>ada</b>") && first.includes("100%"), first);
  assert.match(second, /lww.*baseline.*safety violation/s);
  assert.equal(await page.locator(".plot circle").count(), 2);

  await page.goto(`${address}/upload`);
  await submit(page, token);
  await page.getByText("had been entered before").waitFor();
}

/** The file is large and no component, so that it is still on its way at the second click. */
async function clickTwice(page) {
  const file = { name: "large.wasm", mimeType: "application/wasm", buffer: Buffer.alloc(40 << 20) };
  await page.getByLabel("Token").fill(token);
  await page.locator("input[type=file]").setInputFiles(file);
  await page.getByRole("button", { name: "Submit" }).dblclick();
  await page.getByRole("alert").getByText("That file cannot be entered").waitFor();

  await page.getByRole("textbox", { name: /^Options/ }).fill("top-k");
  await page.getByLabel("Token").fill(token);
  await page.locator("input[type=file]").setInputFiles(component);
  await page.getByRole("button", { name: "Submit" }).dblclick();
  await page.getByRole("alert").getByText("needs a name, an equals sign and a value").waitFor();
  assert.equal(await page.locator("[aria-invalid]").inputValue(), "top-k");
}

async function browseOnPhone(page) {
  for (const path of [
    "",
    "scoring",
    "seasons/1",
    "seasons/1/boards/structured",
    "upload",
    "entries",
    "entries/2/manage",
    "entries/2",
  ]) {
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
for (const javaScriptEnabled of [true, false]) {
  await withPage(`${address}/upload`, clickTwice, {
    javaScriptEnabled,
    expectedErrors: /status of 400/,
  });
}
await withPage(address, browseOnPhone, { viewport: PHONE, colorScheme: "dark" });
