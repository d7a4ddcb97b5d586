import { badge, element, thousands, words } from "./dom.js";
import { minute, timeline } from "./timeline.js";
/** @import { Child } from "./dom.js" */
/** @import { Account, Call, Scenario, Trace } from "./types.js" */

const TONES = { correct: "good", partial: "warn", wrong: "bad", not_judged: "" };

/**
 * A query's line in the list. What is under it is built when it is first opened.
 * @param {Scenario} scenario
 * @param {Account} account
 * @param {boolean} isBitemporal
 */
export function queryRow(scenario, account, isBitemporal) {
  const origin = element(
    "span",
    "origin small muted",
    element("code", "", account.query_id),
    element("bdi", "", words(account.family)),
    ...account.violations.map((violation) => badge("alarm", `${words(violation)} violation`)),
  );
  const question = element("bdi", "question", account.question);
  const summary = element("summary", "", verdictBadge(account), question, origin);
  const row = element("details", "query", summary);
  const fill = () => row.append(details(scenario, account, isBitemporal));
  row.addEventListener("toggle", fill, { once: true });
  return row;
}

/** @param {Account} account */
function verdictBadge({ status, verdict, score }) {
  if (status !== "ok") return badge("bad", words(status));
  return badge(
    TONES[verdict],
    verdict === "partial" ? `partial ${score?.toFixed(2)}` : words(verdict),
  );
}

/**
 * @param {Scenario} scenario
 * @param {Account} account
 * @param {boolean} isBitemporal
 */
function details(scenario, account, isBitemporal) {
  const ingest = scenario.ingests.find((it) => it.visible_events === account.visible_events);
  const whole = element("code", "", `longarc-host explain RUN ${account.query_id}`);
  const left = scenario.abridged
    ? "The report had no room left for this query's events, logs and model calls. They are in "
    : "Long texts are cut at “[…]”. For all of them, and the command that runs this query again: ";
  return element(
    "div",
    "account stack",
    element(
      "div",
      "answers",
      answer("", "Gold", account.gold),
      answer(TONES[account.verdict], "Prediction", account.prediction),
    ),
    facts(account, isBitemporal),
    account.error && element("pre", "bad", account.error),
    timeline(scenario, account, isBitemporal),
    element(
      "div",
      "stack tight",
      texts("Rubric", account.rubric),
      texts("Recalled context", account.context),
      texts("Extras", account.extras),
      ...trace("query", account.predict),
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
 * @param {Account} account
 * @param {boolean} isBitemporal
 */
function facts(account, isBitemporal) {
  const { known_at, as_of, audience, fuel, memory_bytes, tokens, judge_score } = account;
  const about = as_of === known_at ? "" : `, about ${minute(as_of)}`;
  const costs = [
    fuel > 0 && `${thousands(fuel)} fuel`,
    memory_bytes > 0 && `${(memory_bytes / 2 ** 20).toFixed(1)} MiB`,
    tokens > 0 && `${thousands(tokens)} tokens`,
  ];
  /** @type {[string, Child][]} */
  const entries = [
    ["Why", account.why],
    ["Decided by", account.rule],
    ["Judged", judge_score?.toFixed(2)],
    ["Asked", isBitemporal && `${minute(known_at)} by ${audience}${about}`],
    ["Evidence", account.evidence.join(", ")],
    ["Cited", account.cited.join(", ")],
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
function modelCall({ model, messages, reply, tokens }) {
  const turns = [...messages, { role: "reply", text: reply }].flatMap(({ role, text }) => [
    element("h4", "muted", role),
    element("pre", "", text),
  ]);
  return fold(tokens ? `${model}, ${thousands(tokens)} tokens` : model, ...turns);
}
