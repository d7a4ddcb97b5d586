// The JavaScript SDK, without WebAssembly. This is not in the SDK's folder, because a project's own
// `npm test` would run it there.

import assert from "node:assert/strict";
import { test } from "node:test";

import { serve } from "../../../guest-adapters/sdk/javascript/component.js";
import { ModelError, chat, chatAll, configure, embed, scriptModels } from "../../../guest-adapters/sdk/javascript/index.js";

const QUERY = { knownAt: 0n, asOf: 0n, audience: { tag: "user" }, policy: "active", text: "", extras: [] };

async function outcomeOf(predict) {
  class Adapter {
    predict = predict;
  }
  return (await serve(Adapter, undefined, []).memory.predict(QUERY)).val;
}

test("a script answers in order until it ends", () => {
  const end = scriptModels({
    chat({ model }) {
      if (model === "shy") throw new ModelError("refused");
      return { text: model };
    },
    embed: ({ texts }) => texts.map((text) => [text.length]),
  });
  const [reply, refusal] = chatAll(["bold", "shy"].map((model) => ({ model, messages: [] })));
  assert.deepEqual([reply.text, reply.finishReason, refusal.code], ["bold", "stop", "refused"]);
  assert.deepEqual(embed({ texts: ["ab"] }), [Float32Array.of(2)]);
  assert.throws(() => chat({ messages: [], max_tokens: 1 }), /cannot have `max_tokens`.*maxTokens/);
  end();
  assert.throws(() => chat({ messages: [] }), { code: "not_granted" });
  assert.throws(() => embed({ texts: [] }), { code: "not_granted" });
});

test("options are parsed, or refused by name", async () => {
  const adapter = {
    configure(options) {
      this.values = [options.number("depth", 3), options.boolean("fast", true)];
    },
  };
  await configure(adapter, { fast: "false" });
  assert.deepEqual(adapter.values, [3, false]);
  await assert.rejects(configure(adapter, { depth: "" }), /`depth` cannot be ``: it must be a number/);
  await assert.rejects(configure(adapter, { dpeth: "1" }), /`dpeth`; this adapter takes `depth`, `fast`/);
});

test("a prediction of the wrong shape is named", async () => {
  for (const [prediction, message] of [
    [undefined, "the prediction must be a plain object, not undefined"],
    ["Porto", 'the prediction must be a plain object, not "Porto"'],
    [{ answer: 7 }, "the prediction.answer must be a string, not number"],
    [{ citedEventIds: ["e1", undefined] }, "the prediction.citedEventIds[1] must be a string, not undefined"],
    [{ extras: new Map() }, "the prediction.extras must be a plain object, not object"],
  ]) {
    assert.equal(await outcomeOf(() => prediction), `TypeError: ${message}`);
  }
});

test("anything that is thrown is described", async () => {
  const cycle = {};
  cycle.itself = cycle;
  for (const [thrown, message] of [
    [new Error("outer", { cause: new RangeError("inner") }), "Error: outer\ncaused by RangeError: inner"],
    ["text", "text"],
    [{ code: 7 }, '{"code":7}'],
    [cycle, "an object that is not an Error was thrown"],
  ]) {
    assert.equal(await outcomeOf(() => Promise.reject(thrown)), message);
  }
});
