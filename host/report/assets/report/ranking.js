import { badge, element } from "../dom.js";
import { day } from "./timeline.js";
/** @import { Child } from "../dom.js" */
/** @import { Metric, QueryDetail, Scenario } from "./types.js" */

/**
 * @param {Scenario} scenario
 * @param {string} id
 * @param {string} when what stands in the first column, in place of the date
 * @param {Child[]} marks
 */
function turnRow(scenario, id, when, ...marks) {
  const event = scenario.excerpt.find((it) => it.event_id === id);
  const speaker = event && element("bdi", "", `${event.speaker}, ${day(event.known_at)}`);
  const heading = element("div", "statement", element("code", "", id), speaker, ...marks);
  const text = event?.text ?? "The run folder has no turn with this id.";
  const what = element("div", "what", heading, element("div", event ? "" : "muted", text));
  return element("li", "event", element("div", "when", when), what);
}

/**
 * @param {number | null} rank
 * @param {Metric} metric
 */
function finding(rank, { last_rank: last, heading }) {
  if (rank === null) return badge("bad", "missed");
  if (last !== null && rank > last)
    return badge("warn", `found at rank ${rank}, too low for ${heading}`);
  return badge("good", `found at rank ${rank}`);
}

/**
 * @param {string} className
 * @param {string} heading
 * @param {string} explanation
 * @param {HTMLElement[]} rows
 */
function turns(className, heading, explanation, rows) {
  const list = element("ol", "timeline plain", ...rows);
  const [title, help] = [element("h3", "", heading), element("p", "small muted", explanation)];
  return rows.length > 0 && element("section", `${className} stack tight`, title, help, list);
}

/**
 * Each piece of evidence with its rank, and then the start of the ranking.
 * @param {Scenario} scenario
 * @param {QueryDetail} detail
 * @param {Metric} metric
 */
export function evidenceAndRanking(scenario, detail, metric) {
  const evidence = detail.evidence_ranks.map((rank, at) =>
    turnRow(scenario, detail.evidence[at], "", finding(rank, metric)),
  );
  const ranking = detail.cited.slice(0, detail.explained_ranks).map((id, at) => {
    const isEvidence = detail.evidence.includes(id);
    const row = turnRow(scenario, id, `Rank ${at + 1}`, isEvidence && badge("good", "evidence"));
    row.classList.toggle("evidence", isEvidence);
    return row;
  });
  return [
    turns(
      "evidence-list",
      "Evidence",
      "The turns that hold the answer, by the answer key.",
      evidence,
    ),
    turns(
      "ranking",
      "What the adapter cited",
      "Best first, and at least down to the last evidence that it found.",
      ranking,
    ),
  ];
}
