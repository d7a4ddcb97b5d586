/** @import * as sdk from "../index.js" */
/** @import * as wire from "../types/wire.d.ts" */

import { lowerChatRequest, lowerEmbedRequest, lowerRerankRequest } from "./lower.js";

const MESSAGES = {
  not_granted: "this run does not grant the model; give --model URL#NAME, --embedder or --reranker",
  refused: "the model refused the request",
  too_long: "the request is too long for the model",
  budget_spent: "the model budget for this call is spent",
  invalid: "invalid model request",
};

export class ModelError extends Error {
  name = "ModelError";

  /**
   * @param {sdk.ModelError["code"]} code
   * @param {string} [reason]
   */
  constructor(code, reason) {
    super(reason ? `${MESSAGES[code]}: ${reason}` : MESSAGES[code]);
    this.code = code;
  }
}

/** @type {wire.Host | undefined} */
let host;
/** @type {Parameters<typeof sdk.scriptModels>[0]} */
let script = {};

/** @param {wire.Host} models */
export function connect(models) {
  host = models;
}

/** @type {typeof sdk.scriptModels} */
export function scriptModels(models) {
  const previous = script;
  script = { ...previous, ...models };
  return () => {
    script = previous;
  };
}

/** @type {typeof sdk.chat} */
export function chat(request) {
  const [result] = chatAll([request]);
  if (result instanceof Error) throw result;
  return result;
}

/** @type {typeof sdk.chatAll} */
export function chatAll(requests) {
  // Also when scripted, so that a test finds a malformed request.
  const lowered = requests.map((request) => lowerChatRequest(request, "request"));
  if (script.chat || !host) return requests.map(scriptedChat);
  return host
    .chat(lowered)
    .map(({ tag, val }) => (tag === "ok" ? { ...val, extras: Object.fromEntries(val.extras) } : liftError(val)));
}

/** @type {typeof sdk.embed} */
export function embed(request) {
  const lowered = lowerEmbedRequest(request, "request");
  if (script.embed) return script.embed(request).map((vector) => Float32Array.from(vector));
  return ask((models) => models.embed(lowered));
}

/** @type {typeof sdk.rerank} */
export function rerank(request) {
  const lowered = lowerRerankRequest(request, "request");
  return script.rerank ? Float32Array.from(script.rerank(request)) : ask((models) => models.score(lowered));
}

/** @type {<Reply>(send: (host: wire.Host) => Reply) => Reply} */
function ask(send) {
  if (!host) throw new ModelError("not_granted");
  try {
    return send(host);
  } catch (error) {
    const { payload } = /** @type {{ payload?: wire.ModelError }} */ (error);
    throw payload ? liftError(payload) : error;
  }
}

/** @type {(request: sdk.ChatRequest) => sdk.ChatReply | ModelError} */
function scriptedChat(request) {
  if (!script.chat) return new ModelError("not_granted");
  try {
    return { toolCalls: [], finishReason: "stop", extras: {}, ...script.chat(request) };
  } catch (error) {
    if (error instanceof ModelError) return error;
    throw error;
  }
}

/** @type {(error: wire.ModelError) => ModelError} */
function liftError({ tag, val }) {
  return new ModelError(/** @type {sdk.ModelError["code"]} */ (tag.replace("-", "_")), val);
}
