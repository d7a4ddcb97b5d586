// index.d.ts describes all of these.
export { ModelError, chat, chatAll, embed, rerank, scriptModels } from "./src/model.js";
export { configure } from "./src/options.js";
export { makeEvent, makeFact, makeQuery } from "./src/testing.js";

/** @type {typeof import("./index.js").statedFact} */
export function statedFact({ statement }) {
  if (statement?.kind === "correction") return statement.replacement;
  return statement?.kind === "fact" ? statement : undefined;
}
