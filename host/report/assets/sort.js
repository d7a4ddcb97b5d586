const SCALES = new Map([
  ["k", 1e3],
  ["M", 1e6],
  ["G", 1e9],
  ["T", 1e12],
]);

/** @param {string} text such as `*1,234.5k (1–2)`; NaN if it starts with no number */
function leadingNumber(text) {
  const [, digits, scale] = /^[\s*~<>]*([+-]?[\d,.]+)([kMGT]\b| GiB)?/.exec(text) ?? [];
  const factor = scale === " GiB" ? 1024 : (SCALES.get(scale) ?? 1);
  return digits ? Number(digits.replaceAll(",", "")) * factor : NaN;
}

/**
 * Numbers go from high to low at first, and names from A to Z. Cells without a number stay last.
 * @param {HTMLTableElement} table
 * @param {HTMLTableCellElement} heading
 */
function sortBy(table, heading) {
  const isNumeric = heading.classList.contains("number");
  const isAscending = heading.ariaSort ? heading.ariaSort === "descending" : !isNumeric;
  for (const other of table.querySelectorAll("th[aria-sort]")) other.removeAttribute("aria-sort");
  heading.ariaSort = isAscending ? "ascending" : "descending";
  const [body] = table.tBodies;
  const rows = [...body.rows].map((row) => {
    const text = row.cells[heading.cellIndex].textContent ?? "";
    return { row, text, number: isNumeric ? leadingNumber(text) : NaN };
  });
  rows.sort((a, b) => {
    const gaps = Number(isNaN(a.number)) - Number(isNaN(b.number));
    const order = isNaN(a.number) ? a.text.localeCompare(b.text) : a.number - b.number;
    return gaps || (isAscending ? order : -order);
  });
  body.append(...rows.map(({ row }) => row));
}

for (const table of document.querySelectorAll("table")) {
  if (table.tBodies[0].rows.length < 2) continue;
  for (const heading of table.tHead?.querySelectorAll("th") ?? []) {
    const button = document.createElement("button");
    button.type = "button";
    button.className = "sort";
    button.append(...heading.childNodes);
    button.addEventListener("click", () => sortBy(table, heading));
    heading.append(button);
  }
}
