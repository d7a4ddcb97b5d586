import { badge, element, thousands, words } from "../dom.js";
import { evidenceAndRanking } from "./ranking.js";
import { minute, timeline } from "./timeline.js";
/** @import { Child } from "../dom.js" */
/** @import { Call, Metric, QueryDetail, Scenario, Trace } from "./types.js" */

const TONES = { correct: "good", partial: "warn", wrong: "bad", not_judged: "" };

/** @param {string[]} names */
function verdictNames(...names) {
  const verdicts = ["not_correct", "correct", "partial", "wrong", "not_judged"];
  return new Map(verdicts.map((verdict, at) => [verdict, names[at]]));
}

/** What each verdict is called, by what the metric rests on. */
export const VERDICTS = {
  answer: verdictNames("not correct", "correct", "partial", "wrong", "not counted"),
  judge: verdictNames("not correct", "correct", "partial", "wrong", "not judged"),
  ranking: verdictNames("not all found", "found", "partly found", "missed", "no evidence"),
};

/**
 * @param {QueryDetail} detail
 * @param {Metric} metric
 */
export function verdictOf({ measures, status }, metric) {
  const value = measures[metric.key];
  if (value === undefined) return status === "ok" ? "not_judged" : "wrong";
  return value >= 1 ? "correct" : value > 0 ? "partial" : "wrong";
}

/**
 * A query's line in the list. What is under it is built when it is first opened.
 * @param {Scenario} scenario
 * @param {QueryDetail} detail
 * @param {Metric} metric
 * @param {boolean} isBitemporal
 */
export function queryRow(scenario, detail, metric, isBitemporal) {
  const origin = element(
    "span",
    "origin small muted",
    element("code", "", detail.query_id),
    element("bdi", "", words(detail.family)),
    ...detail.violations.map((violation) => badge("alarm", `${words(violation)} violation`)),
  );
  const question = element("bdi", "question", detail.question);
  const summary = element("summary", "", verdictBadge(detail, metric), question, origin);
  const row = element("details", "query", summary);
  const fill = () => row.append(expandedQuery(scenario, detail, metric, isBitemporal));
  row.addEventListener("toggle", fill, { once: true });
  return row;
}

/**
 * @param {QueryDetail} detail
 * @param {Metric} metric
 */
function verdictBadge(detail, metric) {
  if (detail.status !== "ok") return badge("bad", words(detail.status));
  const verdict = verdictOf(detail, metric);
  const name = VERDICTS[metric.basis].get(verdict) ?? "";
  const isShare = verdict === "partial" && metric.basis !== "ranking";
  return badge(
    TONES[verdict],
    isShare ? `${name} ${detail.measures[metric.key].toFixed(2)}` : name,
  );
}

/**
 * @param {Scenario} scenario
 * @param {QueryDetail} detail
 * @param {Metric} metric
 * @param {boolean} isBitemporal
 */
function expandedQuery(scenario, detail, metric, isBitemporal) {
  const ingest = scenario.ingests.find((it) => it.visible_events === detail.visible_events);
  const whole = element("code", "", `longarc-host explain RUN ${detail.query_id}`);
  const left = detail.is_abridged
    ? "The report had no room left for this query's events, logs and model calls. They are in "
    : "Long texts are cut at “[…]”. For all of them, and the command that runs this query again: ";
  const tone = metric.basis === "ranking" ? "" : TONES[verdictOf(detail, metric)];
  const events = () =>
    isBitemporal ? [timeline(scenario, detail)] : evidenceAndRanking(scenario, detail, metric);
  return element(
    "div",
    "query-detail stack",
    element(
      "div",
      "answers",
      answer("", "Gold: the right answer", detail.gold),
      answer(tone, "Prediction: the adapter's answer", detail.prediction),
    ),
    facts(detail, metric, isBitemporal),
    detail.error && element("pre", "bad", detail.error),
    ...(detail.is_abridged ? [] : events()),
    element(
      "div",
      "stack tight",
      texts("Rubric", detail.rubric),
      texts("Recalled context", detail.context),
      texts("Extras", detail.extras),
      ...trace("query", detail.predict),
      ...trace("ingest", ingest),
      element("p", "small muted", left, whole),
    ),
  );
}

/**
 * @param {string} tone
 * @param {string} heading
 * @param {string} text
 */
function answer(tone, heading, text) {
  return element("div", `answer ${tone}`, element("h3", "", heading), element("p", "", text));
}

/**
 * @param {QueryDetail} detail
 * @param {Metric} metric
 * @param {boolean} isBitemporal
 */
function facts(detail, metric, isBitemporal) {
  const { known_at, as_of, audience, fuel, memory_bytes, tokens } = detail;
  const about = as_of === known_at ? "" : `, about ${minute(as_of)}`;
  const ignored = detail.ignored_as_of
    ? `. An action depends on that day alone, and not on the query's as-of date, ${minute(detail.ignored_as_of)}.`
    : "";
  const listsIds = isBitemporal || detail.is_abridged;
  const costs = [
    fuel > 0 && `${thousands(fuel)} fuel`,
    memory_bytes > 0 && `${(memory_bytes / 2 ** 20).toFixed(1)} MiB`,
    tokens > 0 && `${thousands(tokens)} tokens`,
  ];
  /** @type {[string, Child][]} */
  const entries = [
    ["Why", detail.reasons?.[metric.basis] ?? detail.why],
    ["Decided by", detail.rule],
    [metric.heading, !isBitemporal && detail.measures[metric.key]?.toFixed(2)],
    ["Asked", (isBitemporal || detail.rule) && `${minute(known_at)} by ${audience}${about}${ignored}`],
    ["Evidence", listsIds && detail.evidence.join(", ")],
    ["Cited", listsIds && detail.cited.join(", ")],
    ["Cost", costs.filter(Boolean).join(" · ")],
  ];
  const pairs = entries.flatMap(([name, value]) =>
    value ? [element("dt", "", name), element("dd", "", value)] : [],
  );
  return element("dl", "facts", ...pairs);
}

/**
 * @param {string} heading
 * @param {Child[]} content
 */
function fold(heading, ...content) {
  const body = element("div", "stack tight", ...content);
  return element("details", "fold", element("summary", "", heading), body);
}

/**
 * @param {string} heading
 * @param {string[] | undefined} items
 */
function texts(heading, items) {
  return items && fold(heading, ...items.map((item) => element("pre", "", item)));
}

/**
 * @param {string} phase
 * @param {Trace | undefined} traced
 */
function trace(phase, traced) {
  const { log, model_calls: calls, omitted_calls: omitted } = traced ?? {};
  const more = omitted
    ? element("p", "small muted", `[…] ${thousands(omitted)} earlier calls`)
    : null;
  return [
    log && fold(`Log of the ${phase}`, element("pre", "", log)),
    calls && fold(`Model calls of the ${phase}`, more, ...calls.map(modelCall)),
  ];
}

/** @param {Call} call */
function modelCall({ model, messages, reasoning, reply, tokens }) {
  const thoughts = reasoning ? [{ role: "reasoning", text: reasoning }] : [];
  const all = [...messages, ...thoughts, { role: "reply", text: reply }];
  const turns = all.flatMap(({ role, text }) => [
    element("h4", "muted", role),
    element("pre", "", text),
  ]);
  return fold(tokens ? `${model}, ${thousands(tokens)} tokens` : model, ...turns);
}
