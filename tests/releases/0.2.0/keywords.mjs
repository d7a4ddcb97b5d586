// Cites the events that share the most words with the question.
// longarc-host run --command "node examples/command/keywords.mjs"
import { createInterface } from "node:readline";

/** @type {{ id: string, words: Set<string> }[]} */
const events = [];

/** @param {string} text */
const wordsOf = (text) => new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu));

/** @param {string} question */
function search(question) {
  const asked = [...wordsOf(question)];
  return events
    .map(({ id, words }) => ({ id, shared: asked.filter((word) => words.has(word)).length }))
    .sort((one, other) => other.shared - one.shared)
    .slice(0, 10)
    .map(({ id }) => id);
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, call, event, query } = JSON.parse(line);
  if (call === "ingest") events.push({ id: event.event_id, words: wordsOf(event.text) });
  const prediction = call === "predict" ? { cited_event_ids: search(query.text) } : undefined;
  console.log(JSON.stringify({ id, prediction }));
}
