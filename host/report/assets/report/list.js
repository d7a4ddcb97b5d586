import { queryRow } from "./detail.js";
import { byId, thousands } from "./dom.js";
/** @import { QueryDetail, Scenario } from "./types.js" */

/** Rows are added this many at a time, so that the page is as quick for a long run as a short. */
const PAGE_ROWS = 50;

const section = byId("queries", HTMLElement);
const list = byId("list", HTMLElement);
const shownCount = byId("count", HTMLElement);
const more = byId("more", HTMLButtonElement);
/** The filters are kept in the address, after `#queries?`, so links and the back button work. */
const filters = {
  search: byId("search", HTMLInputElement),
  family: byId("family", HTMLSelectElement),
  status: byId("status", HTMLSelectElement),
  violation: byId("violation", HTMLSelectElement),
};

const entries = [...document.querySelectorAll("script.scenario")].flatMap((script) => {
  /** @type {Scenario} */
  const scenario = JSON.parse(script.textContent ?? "");
  return scenario.queries.map((detail) => ({ scenario, detail, text: searchable(detail) }));
});
let matching = entries;

/** @param {string} text */
function folded(text) {
  return text.normalize("NFKC").toLowerCase();
}

/** @param {QueryDetail} detail */
function searchable({ query_id, question, gold, prediction, why, rule, error }) {
  return folded([query_id, question, gold, prediction, why, rule, error].join("\n"));
}

/** @param {QueryDetail} detail */
function passesChoices({ family, status, verdict, violations }) {
  const missed = verdict === "wrong" || verdict === "partial";
  const states = ["", verdict, status, missed && "not_correct", status !== "ok" && "failed"];
  return (
    ["", family].includes(decodeURIComponent(filters.family.value)) &&
    states.includes(filters.status.value) &&
    ["", violations.length > 0 && "any", ...violations].includes(filters.violation.value)
  );
}

function applyFilters() {
  const terms = folded(filters.search.value).split(/\s+/);
  matching = entries.filter(
    ({ detail, text }) => passesChoices(detail) && terms.every((term) => text.includes(term)),
  );
  list.replaceChildren();
  showMore();
  const total = `${thousands(entries.length)} ${entries.length === 1 ? "query" : "queries"}`;
  const share = matching.length === 0 ? "None" : thousands(matching.length);
  shownCount.textContent = matching.length === entries.length ? total : `${share} of ${total}`;
}

function showMore() {
  const isBitemporal = "bitemporal" in section.dataset;
  const rows = matching
    .slice(list.childElementCount, list.childElementCount + PAGE_ROWS)
    .map(({ scenario, detail }) => queryRow(scenario, detail, isBitemporal));
  list.append(...rows);
  const left = matching.length - list.childElementCount;
  more.hidden = left === 0;
  more.textContent = `Show ${Math.min(left, PAGE_ROWS)} more`;
  return rows;
}

function followAddress() {
  const [place, query] = location.hash.split("?");
  const wanted = new URLSearchParams(query);
  for (const [name, control] of Object.entries(filters)) {
    control.value = wanted.get(name) ?? "";
    if (control instanceof HTMLSelectElement && control.selectedIndex < 0) control.value = "";
  }
  applyFilters();
  if (place === "#queries") {
    section.focus({ preventScroll: true });
    section.scrollIntoView();
  }
}

section.addEventListener("input", ({ target }) => {
  if (!Object.values(filters).some((control) => control === target)) return;
  const chosen = Object.entries(filters).map(([name, control]) => [name, control.value]);
  applyFilters();
  history.replaceState(
    null,
    "",
    `#queries?${new URLSearchParams(chosen.filter(([, value]) => value))}`,
  );
});
more.addEventListener("click", () => showMore()[0]?.querySelector("summary")?.focus());
// Following a link to the present address changes no hash, but must still lead to the list.
document.addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.closest("a")?.hash === location.hash) followAddress();
});
addEventListener("hashchange", followAddress);
followAddress();
