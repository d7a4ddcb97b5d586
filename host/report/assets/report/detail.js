import { badge, element, thousands, words } from "./dom.js";
import { minute, timeline } from "./timeline.js";
/** @import { Child } from "./dom.js" */
/** @import { QueryDetail, Call, Scenario, Trace } from "./types.js" */

const TONES = { correct: "good", partial: "warn", wrong: "bad", not_judged: "" };

/**
 * A query's line in the list. What is under it is built when it is first opened.
 * @param {Scenario} scenario
 * @param {QueryDetail} detail
 * @param {boolean} isBitemporal
 */
export function queryRow(scenario, detail, isBitemporal) {
  const origin = element(
    "span",
    "origin small muted",
    element("code", "", detail.query_id),
    element("bdi", "", words(detail.family)),
    ...detail.violations.map((violation) => badge("alarm", `${words(violation)} violation`)),
  );
  const question = element("bdi", "question", detail.question);
  const summary = element("summary", "", verdictBadge(detail), question, origin);
  const row = element("details", "query", summary);
  const fill = () => row.append(expandedQuery(scenario, detail, isBitemporal));
  row.addEventListener("toggle", fill, { once: true });
  return row;
}

/** @param {QueryDetail} detail */
function verdictBadge({ status, verdict, score }) {
  if (status !== "ok") return badge("bad", words(status));
  return badge(
    TONES[verdict],
    verdict === "partial" ? `partial ${score?.toFixed(2)}` : words(verdict),
  );
}

/**
 * @param {Scenario} scenario
 * @param {QueryDetail} detail
 * @param {boolean} isBitemporal
 */
function expandedQuery(scenario, detail, isBitemporal) {
  const ingest = scenario.ingests.find((it) => it.visible_events === detail.visible_events);
  const whole = element("code", "", `longarc-host explain RUN ${detail.query_id}`);
  const left = scenario.abridged
    ? "The report had no room left for this query's events, logs and model calls. They are in "
    : "Long texts are cut at “[…]”. For all of them, and the command that runs this query again: ";
  return element(
    "div",
    "query-detail stack",
    element(
      "div",
      "answers",
      answer("", "Gold", detail.gold),
      answer(TONES[detail.verdict], "Prediction", detail.prediction),
    ),
    facts(detail, isBitemporal),
    detail.error && element("pre", "bad", detail.error),
    timeline(scenario, detail, isBitemporal),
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
 * @param {boolean} isBitemporal
 */
function facts(detail, isBitemporal) {
  const { known_at, as_of, audience, fuel, memory_bytes, tokens, judge_score } = detail;
  const about = as_of === known_at ? "" : `, about ${minute(as_of)}`;
  const costs = [
    fuel > 0 && `${thousands(fuel)} fuel`,
    memory_bytes > 0 && `${(memory_bytes / 2 ** 20).toFixed(1)} MiB`,
    tokens > 0 && `${thousands(tokens)} tokens`,
  ];
  /** @type {[string, Child][]} */
  const entries = [
    ["Why", detail.why],
    ["Decided by", detail.rule],
    ["Judged", judge_score?.toFixed(2)],
    ["Asked", isBitemporal && `${minute(known_at)} by ${audience}${about}`],
    ["Evidence", detail.evidence.join(", ")],
    ["Cited", detail.cited.join(", ")],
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
