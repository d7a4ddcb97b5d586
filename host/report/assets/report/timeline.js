import { badge, element, thousands } from "../dom.js";
/** @import { QueryDetail, EventView, Scenario } from "./types.js" */

const DAY = 86_400_000;
/** The steps that the valid-time axis may take, in months. */
const MONTH_STEPS = [1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1_200, 6_000, 60_000];
const MOST_TICKS = 5;

/** @param {string} instant */
export function day(instant) {
  return instant.slice(0, 10);
}

/** @param {string} instant */
export function minute(instant) {
  const time = instant.slice(11, 16);
  return time === "00:00" ? day(instant) : `${day(instant)} ${time}`;
}

/** Places instants on the valid-time axis, as percentages of its width. */
class Axis {
  /**
   * @param {EventView[]} events
   * @param {QueryDetail} detail
   */
  constructor(events, detail) {
    const instants = events.flatMap((event) => [event.known_at, event.valid_from, event.valid_to]);
    const times = [...instants, detail.as_of, detail.known_at].flatMap((instant) =>
      instant ? [Date.parse(instant)] : [],
    );
    const [first, last] = [Math.min(...times), Math.max(...times)];
    const margin = Math.max((last - first) * 0.06, (70 * DAY - (last - first)) / 2);
    this.start = first - margin;
    this.end = last + margin;
    this.asOf = this.place(detail.as_of);
    this.ticks = this.chooseTicks();
  }

  /** @param {string} instant */
  place(instant) {
    return (100 * (Date.parse(instant) - this.start)) / (this.end - this.start);
  }

  chooseTicks() {
    const [from, to] = [this.start, this.end].map((time) => {
      const date = new Date(time);
      return date.getUTCFullYear() * 12 + date.getUTCMonth();
    });
    const step = MONTH_STEPS.find((months) => (to - from) / months <= MOST_TICKS) ?? to - from;
    const ticks = [];
    for (let month = Math.ceil((from + 1) / step) * step; month <= to; month += step) {
      const date = new Date(0);
      date.setUTCFullYear(Math.floor(month / 12), month % 12);
      const instant = date.toISOString();
      ticks.push({ at: this.place(instant), label: instant.slice(0, step < 12 ? 7 : 4) });
    }
    return ticks.filter(({ at }) => at > 6 && at < 94);
  }

  /** @param {HTMLElement[]} marks */
  lane(...marks) {
    const grid = this.ticks.map(({ at }) => mark("grid", at));
    const lane = element("div", "lane", ...grid, ...marks, mark("as-of", this.asOf));
    lane.ariaHidden = "true";
    return lane;
  }

  /** @param {EventView} event */
  laneOf(event) {
    const learned = mark("learned", this.place(event.known_at));
    if (!event.valid_from) return this.lane(learned);
    const from = this.place(event.valid_from);
    const span = mark(event.valid_to ? "span" : "span open-ended", from);
    span.style.width = `${(event.valid_to ? this.place(event.valid_to) : 100) - from}%`;
    return this.lane(span, learned);
  }

  header() {
    const labels = this.ticks.map(({ at, label }) => mark("tick", at, label));
    const lane = element("div", "lane", mark("name", 0, "Valid time →"), ...labels);
    const known = element("div", "when", "Known time ↓");
    const row = element("li", "axis", known, element("div", "what"), lane);
    row.ariaHidden = "true";
    return row;
  }
}

/**
 * @param {string} className
 * @param {number} at
 * @param {string} [text]
 */
function mark(className, at, text) {
  const made = element("span", className, text);
  made.style.left = `${at}%`;
  return made;
}

/**
 * What later events did to an event, and whether the query could know that.
 * @param {EventView} event
 * @param {QueryDetail} detail
 */
function changeBadges(event, detail) {
  return (event.changes ?? []).map(({ kind, by, number }) =>
    number > detail.visible_events
      ? badge("", `${kind} by ${by} after the cutoff`)
      : badge(kind === "restored" ? "accent" : "warn", `${kind} by ${by}`),
  );
}

/**
 * @param {EventView} event
 * @param {QueryDetail} detail
 * @param {Axis} axis
 */
function eventRow(event, detail, axis) {
  const id = event.event_id;
  const isEvidence = detail.evidence.includes(id);
  const rank = detail.cited.indexOf(id) + 1;
  const isStray = rank > 0 && !isEvidence;
  const isUnseen = event.number > detail.visible_events;
  const isBlamed = detail.blamed?.includes(id);
  const isOnMatter = !isEvidence && detail.on_the_matter?.includes(id);
  const known = (event.changes ?? []).filter(({ number }) => number <= detail.visible_events);
  const kinds = known.map(({ kind }) => kind);
  const isWithdrawn = kinds.includes("corrected") || (kinds.at(-1) ?? "restored") !== "restored";
  const speaker = event.role === "user" ? event.speaker : `${event.speaker} (${event.role})`;
  const statement = element(
    "div",
    "statement",
    element("code", "", id),
    element("bdi", "", event.statement ?? speaker),
    isEvidence && badge("good", "evidence"),
    isOnMatter && badge("accent", "on this matter"),
    isBlamed && badge("alarm", "leaked"),
    rank > 0 &&
      badge(isEvidence ? "accent" : "", detail.cited.length > 1 ? `cited ${rank}` : "cited"),
    ...changeBadges(event, detail),
    event.is_ignored && badge("warn", "does not count, from this speaker"),
    isUnseen && badge("", "not yet known"),
  );
  const said = event.statement ? `${speaker}: ${event.text}` : event.text;
  const row = element(
    "li",
    "event",
    element("div", "when", day(event.known_at)),
    element("div", "what", statement, element("div", "muted", said)),
    axis.laneOf(event),
  );
  row.classList.toggle("evidence", isEvidence);
  row.classList.toggle("stray", isStray);
  row.classList.toggle("unseen", isUnseen);
  row.classList.toggle("aside", !isEvidence && !isOnMatter && !isBlamed);
  row.classList.toggle("withdrawn", isWithdrawn || event.is_ignored === true);
  const validity = event.valid_from && `, valid from ${minute(event.valid_from)}`;
  const end = event.valid_to && ` until ${minute(event.valid_to)}`;
  row.title = `Known ${minute(event.known_at)}${validity ?? ""}${end ?? ""}`;
  return row;
}

/**
 * @param {QueryDetail} detail
 * @param {Axis} axis
 */
function cutoffRow(detail, axis) {
  const flag = mark(
    axis.asOf > 50 ? "flag before" : "flag",
    axis.asOf,
    `as of ${day(detail.as_of)}`,
  );
  return element(
    "li",
    "cutoff",
    element("div", "when", day(detail.known_at)),
    element("div", "what", "Cutoff: the query is asked. Nothing later was delivered."),
    axis.lane(flag),
  );
}

/**
 * @param {EventView[]} events
 * @param {QueryDetail} detail
 */
function drawing(events, detail) {
  const axis = new Axis(events, detail);
  const rows = events.map((event) => eventRow(event, detail, axis));
  const seen = events.filter((event) => event.number <= detail.visible_events).length;
  rows.splice(seen, 0, cutoffRow(detail, axis));
  return element("ol", "timeline", axis.header(), ...rows);
}

function legend() {
  const entries = [
    ["learned", "when it was learned"],
    ["span", "when it is said to hold"],
    ["span evidence", "gold evidence"],
    ["span stray", "cited, but not evidence"],
  ].map(([symbol, meaning]) => element("span", "", element("i", symbol), meaning));
  return element("p", "legend small muted", ...entries);
}

/**
 * The events that bear on a query, on both time axes.
 * @param {Scenario} scenario
 * @param {QueryDetail} detail
 */
export function timeline(scenario, detail) {
  const related = scenario.excerpt.filter((event) => detail.related.includes(event.event_id));
  const offersAll = related.length < scenario.excerpt.length;
  if (related.length === 0 && !offersAll) return undefined;

  let drawn = drawing(related, detail);
  const toggle = element("input", "");
  toggle.type = "checkbox";
  toggle.addEventListener("change", () => {
    const next = drawing(toggle.checked ? scenario.excerpt : related, detail);
    drawn.replaceWith(next);
    drawn = next;
  });
  const kept = scenario.excerpt.length;
  const all =
    kept < scenario.events ? `the ${kept} kept of ${thousands(scenario.events)}` : `all ${kept}`;
  const heading = element(
    "div",
    "heading",
    element("h3", "", "Timeline"),
    offersAll && element("label", "small muted", toggle, ` Show ${all} events`),
  );
  const help = element(
    "p",
    "small muted",
    "Known time is when the memory was told, and valid time is when a fact holds. The dashed line " +
      "is the moment asked about. What is struck out had been corrected or deleted, or never counted.",
  );
  return element("section", "stack tight", heading, help, drawn, legend());
}
