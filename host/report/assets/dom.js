/** @typedef {Node | string | false | null | undefined} Child */

/** Control characters but tab and line breaks, and those that reorder the text around them. */
const STEERING = /[^\P{Cc}\t\n\r]|[\u202a-\u202e\u2066-\u2069]/gu;

/**
 * Makes an element. A string only ever becomes a text node.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Child[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  for (const child of children) {
    if (child) made.append(typeof child === "string" ? visible(child) : child);
  }
  if (children.some((child) => typeof child === "string" && isChinese(child))) made.lang = "zh";
  return made;
}

/**
 * The language chooses the shapes of its characters, and the voice that reads it out.
 * @param {string} text
 */
function isChinese(text) {
  const characters = text.match(/\p{sc=Han}/gu)?.length ?? 0;
  const otherWords = text.match(/\p{sc=Latin}+/gu)?.length ?? 0;
  return characters > otherWords && !/[\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}]/u.test(text);
}

for (const text of document.querySelectorAll("bdi")) {
  if (isChinese(text.textContent ?? "")) text.lang = "zh";
}

/** @param {string} text to be searched, or searched for */
export function folded(text) {
  return text.normalize("NFKC").toLowerCase();
}

/** @param {string} text */
function visible(text) {
  return text.replace(STEERING, (found) => `\\u{${found.charCodeAt(0).toString(16)}}`);
}

/**
 * @param {string} tone
 * @param {string} text
 */
export function badge(tone, text) {
  return element("span", `badge ${tone}`, text);
}

/** @param {string} name such as `out_of_fuel` */
export function words(name) {
  return name.replaceAll("_", " ");
}

/** @param {number} count */
export function thousands(count) {
  return count.toLocaleString("en-US");
}

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
export function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no #${id}`);
  return found;
}
