// Drives the machine's Chromium. tests/e2e/browser.rs runs the scripts that use this.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

export const DESKTOP = { width: 1280, height: 900 };
export const PHONE = { width: 390, height: 844 };
const PATIENCE_MILLISECONDS = 60_000;

function findChromium() {
  const candidates = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name)),
  );
  const found = process.env.LONGARC_CHROMIUM || candidates.find((path) => existsSync(path));
  assert.ok(found, "Chromium is not on PATH; install it, or set LONGARC_CHROMIUM");
  return found;
}

/**
 * Opens a URL or a file and hands the page to `use`. It fails if the page throws, logs an error
 * (as a breach of its Content-Security-Policy does), opens a dialog, or asks for anything outside
 * its own origin. A file may ask for nothing but itself.
 *
 * `options` are those of Playwright's `newContext`, and `expectedErrors`: a pattern for console
 * errors that the test causes on purpose, such as a 401.
 */
export async function withPage(address, use, { expectedErrors, ...options } = {}) {
  const url = /^https?:/.test(address) ? new URL(address) : pathToFileURL(address);
  const isOwn = (other) =>
    url.protocol === "file:" ? other.href === url.href : other.origin === url.origin;
  const browser = await chromium.launch({
    executablePath: findChromium(),
    args: ["--disable-gpu", "--disable-quic"],
  });
  const problems = [];
  try {
    const context = await browser.newContext({ viewport: DESKTOP, ...options });
    context.setDefaultTimeout(PATIENCE_MILLISECONDS);
    await context.route(
      (other) => !isOwn(other),
      (route) => {
        problems.push(`request for ${route.request().url()}`);
        return route.abort();
      },
    );
    const page = await context.newPage();
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("console", (message) => {
      const text = message.text();
      if (message.type() === "error" && !expectedErrors?.test(text)) problems.push(text);
    });
    page.on("dialog", (dialog) => {
      problems.push(`dialog: ${dialog.message()}`);
      return dialog.dismiss();
    });
    await page.goto(url.href);
    await use(page);
  } finally {
    await browser.close();
    problems.forEach((problem) => console.error(problem));
  }
  assert.deepEqual(problems, []);
}

export async function assertFitsWidth(page) {
  const [needed, given] = await page
    .locator("html")
    .evaluate((root) => [root.scrollWidth, root.clientWidth]);
  assert.ok(needed <= given, `the page is ${needed} pixels wide in a window of ${given}`);
}
