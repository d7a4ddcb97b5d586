// Submits an entry from the first page and follows it to its score, by keyboard alone.

import assert from "node:assert/strict";

import { withPage } from "./harness.mjs";

const [address, token, component, board] = process.argv.slice(2);
const SCORING_MILLISECONDS = 3_600_000;

async function tabTo(page, locator, key = "Tab") {
  for (let presses = 0; presses < 80; presses++) {
    if (await locator.evaluate((element) => element === element.ownerDocument.activeElement))
      return;
    await page.keyboard.press(key);
  }
  assert.fail(`the keyboard does not reach ${locator}`);
}

async function fillIn(page) {
  await tabTo(page, page.getByRole("link", { name: "Submit", exact: true }));
  await page.keyboard.press("Enter");
  const boards = page.getByRole("combobox");
  await tabTo(page, boards);
  assert.match(await boards.inputValue(), /^longarc-2-/);
  for (let presses = 0; presses < 20 && (await boards.inputValue()) !== board; presses++) {
    await page.keyboard.press("ArrowDown");
  }
  await tabTo(page, page.getByRole("textbox", { name: /^Name/ }));
  await page.keyboard.type("typed");
  await tabTo(page, page.getByLabel("Token"));
  await page.keyboard.type(token.slice(0, -1));
  await tabTo(page, page.locator("input[type=file]"));
  const [chooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    page.keyboard.press("Space"),
  ]);
  await chooser.setFiles(component);
}

async function submitAndFollow(page) {
  // Playwright takes a moment to begin catching file choosers.
  page.on("filechooser", () => {});
  await fillIn(page);
  await tabTo(page, page.getByRole("button", { name: "Submit" }));
  await page.keyboard.press("Enter");

  // The refusal keeps all that was given, and puts the focus where the mistake is.
  await page.getByRole("alert").getByText("Check that you pasted all of it").waitFor();
  assert.equal(await page.locator(":focus").getAttribute("name"), "token");
  await page.keyboard.press("End");
  await page.keyboard.type(token.slice(-1));
  await page.keyboard.press("Enter");
  await page.waitForURL(/entries\/\d+$/, { timeout: SCORING_MILLISECONDS });

  const manage = page.getByRole("link", { name: /^Yours/ });
  await tabTo(page, manage);
  await page.evaluate("window.isSamePage = true");
  assert.equal(await page.locator("[data-pending]").count(), 1, "it was scored too soon to tell");
  await page
    .getByRole("status")
    .getByText(/^Scored \d+%/)
    .waitFor({ timeout: SCORING_MILLISECONDS });
  assert.equal(await page.evaluate("window.isSamePage"), true);
  assert.equal(await page.locator(":focus").innerText(), await manage.innerText());
  assert.equal(await page.getByRole("heading", { level: 1 }).innerText(), "typed");
  assert.ok(
    (await page.locator("pre", { hasText: "badge.svg" }).innerText()).includes(
      `(${address}/entries/`,
    ),
  );

  await tabTo(page, page.getByRole("link", { name: /public report/ }), "Shift+Tab");
  await page.keyboard.press("Enter");
  await page.waitForURL(/report\.html$/);
  await tabTo(page, page.getByRole("link", { name: /on the leaderboard/ }));
  await page.keyboard.press("Enter");
  await page
    .getByRole("status")
    .getByText(/^Scored/)
    .waitFor();
}

await withPage(address, submitAndFollow, { expectedErrors: /status of 401/ });
