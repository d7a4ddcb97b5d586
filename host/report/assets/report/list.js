import { byId, folded, thousands } from "../dom.js";
import { VERDICTS, queryRow, verdictOf } from "./detail.js";
/** @import { Metric, QueryDetail, Scenario } from "./types.js" */

/** Rows are added this many at a time, so that the page is as quick for a long run as a short. */
const PAGE_ROWS = 50;

const section = byId("queries", HTMLElement);
const list = byId("list", HTMLElement);
const shownCount = byId("count", HTMLElement);
const more = byId("more", HTMLButtonElement);
/** These and the open query are kept in the address, after `#queries?`, for links and Back. */
const filters = {
  search: byId("search", HTMLInputElement),
  metric: byId("metric", HTMLSelectElement),
  family: byId("family", HTMLSelectElement),
  status: byId("status", HTMLSelectElement),
  violation: byId("violation", HTMLSelectElement),
};

/** @param {string} kind */
function dataOf(kind) {
  const scripts = [...document.querySelectorAll(`script.${kind}`)];
  return scripts.map((script) => JSON.parse(script.textContent ?? ""));
}

/** @type {Metric[]} */
const metrics = dataOf("metrics")[0];
const entries = dataOf("scenario").flatMap((/** @type {Scenario} */ scenario) => {
  scenario.excerpt.sort((a, b) => a.number - b.number);
  return scenario.queries.map((detail) => ({ scenario, detail, text: "" }));
});
let matching = entries;
/** @type {Map<string, HTMLDetailsElement>} */
const rowsById = new Map();
/** @type {string | undefined} */
let appliedFilters;
let linkedQuery = "";

function chosenMetric() {
  return metrics[filters.metric.selectedIndex];
}

/** @param {QueryDetail} detail */
function searchable({ query_id, question, gold, rubric, prediction, why, rule, error }) {
  return folded([query_id, question, gold, rubric, prediction, why, rule, error].join("\n"));
}

/** @param {QueryDetail} detail */
function passesChoices(detail) {
  const { family, status, violations } = detail;
  const verdict = verdictOf(detail, chosenMetric());
  const missed = verdict === "wrong" || verdict === "partial";
  const states = ["", verdict, status, missed && "not_correct", status !== "ok" && "failed"];
  return (
    ["", family].includes(decodeURIComponent(filters.family.value)) &&
    states.includes(filters.status.value) &&
    ["", violations.length > 0 && "any", ...violations].includes(filters.violation.value)
  );
}

/** @param {string} query */
function addressWith(query) {
  const chosen = Object.entries(filters).map(([name, control]) => [name, control.value]);
  const given = [...chosen, ["query", query]].filter(([, value]) => value);
  return `#queries?${new URLSearchParams(given)}`;
}

/** @param {string} [linked] a query to list even if it is far down, or filtered out */
function applyFilters(linked) {
  const metric = chosenMetric();
  byId("meaning", HTMLElement).textContent = metric.meaning;
  for (const option of filters.status.options) {
    option.textContent = VERDICTS[metric.basis].get(option.value) ?? option.textContent;
  }
  const terms = folded(filters.search.value).split(/\s+/).filter(Boolean);
  matching = entries.filter(
    (entry) =>
      passesChoices(entry.detail) &&
      terms.every((term) => (entry.text ||= searchable(entry.detail)).includes(term)),
  );
  const total = `${thousands(entries.length)} ${entries.length === 1 ? "query" : "queries"}`;
  const share = matching.length === 0 ? "None" : thousands(matching.length);
  shownCount.textContent = matching.length === entries.length ? total : `${share} of ${total}`;

  const wanted = entries.find(({ detail }) => detail.query_id === linked);
  if (wanted && !matching.slice(0, PAGE_ROWS).includes(wanted)) {
    matching = [wanted, ...matching.filter((entry) => entry !== wanted)];
  }
  appliedFilters = addressWith("");
  list.replaceChildren();
  rowsById.clear();
  showMore();
}

function showMore() {
  const isBitemporal = "bitemporal" in section.dataset;
  const next = matching.slice(rowsById.size, rowsById.size + PAGE_ROWS);
  const rows = next.map(({ scenario, detail }) => {
    const row = queryRow(scenario, detail, chosenMetric(), isBitemporal);
    row.firstElementChild?.addEventListener("click", () => link(detail.query_id, !row.open));
    rowsById.set(detail.query_id, row);
    return row;
  });
  list.append(...rows);
  const left = matching.length - rowsById.size;
  more.hidden = left === 0;
  more.textContent = `Show ${Math.min(left, PAGE_ROWS)} more`;
  return rows;
}

/**
 * @param {string} query
 * @param {boolean} isOpened
 */
function link(query, isOpened) {
  if (!isOpened && query !== linkedQuery) return;
  linkedQuery = isOpened ? query : "";
  history.pushState(null, "", addressWith(linkedQuery));
}

function followAddress() {
  const [place, query] = location.hash.split("?");
  const wanted = new URLSearchParams(query);
  for (const [name, control] of Object.entries(filters)) {
    control.value = wanted.get(name) ?? "";
    if (control instanceof HTMLSelectElement && control.selectedIndex < 0)
      control.selectedIndex = 0;
  }
  const left = rowsById.get(linkedQuery);
  linkedQuery = wanted.get("query") ?? "";
  // Going back from a query keeps the list as it was, with the reader's place in it.
  if (addressWith("") !== appliedFilters || (linkedQuery && !rowsById.has(linkedQuery))) {
    applyFilters(linkedQuery);
  }
  if (left) left.open = false;
  const row = rowsById.get(linkedQuery);
  if (row) {
    row.open = true;
    row.querySelector("summary")?.focus({ preventScroll: true });
    row.scrollIntoView();
  } else if (left?.isConnected) {
    left.querySelector("summary")?.focus();
  } else if (place === "#queries") {
    section.focus({ preventScroll: true });
    section.scrollIntoView();
  }
}

function tellOfCuts() {
  const [{ abridged, left_out: leftOut }] = dataOf("cuts");
  const notice = byId("cuts", HTMLElement);
  const cuts = [
    abridged > 0 && `lists ${thousands(abridged)} queries without their events and logs`,
    leftOut > 0 && `leaves out the last ${thousands(leftOut)} queries`,
  ].filter(Boolean);
  notice.hidden = cuts.length === 0;
  notice.prepend(`To stay small, this report ${cuts.join(", and ")}. `);
}

section.addEventListener("input", ({ target }) => {
  if (!Object.values(filters).some((control) => control === target)) return;
  // Another metric is another view of the query that is open.
  if (target !== filters.metric) linkedQuery = "";
  applyFilters(linkedQuery);
  const row = rowsById.get(linkedQuery);
  if (row) row.open = true;
  history.replaceState(null, "", addressWith(linkedQuery));
});
more.addEventListener("click", () => showMore()[0]?.querySelector("summary")?.focus());
// Following a link to the present address changes no hash, but must still lead to the list.
document.addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.closest("a")?.hash === location.hash) followAddress();
});
addEventListener("hashchange", followAddress);
tellOfCuts();
followAddress();
