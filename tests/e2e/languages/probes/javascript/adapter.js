// Does what a query's text names, to show what crosses the SDK.

import { chat, chatAll, embed, rerank } from "#longarc";

import { stumble } from "./stumble.js";

const show = (value) =>
  JSON.stringify(value, function (name, json) {
    return this[name] instanceof Date ? `Date ${json}` : json;
  });

function converse() {
  const request = {
    messages: [
      { role: "system", content: "Be brief." },
      { role: "user", content: "Where?" },
    ],
    format: { schema: { type: "object" } },
    tools: [{ name: "search", description: "Finds.", parameters: { type: "object" } }],
    maxTokens: 7,
    temperature: 0.5,
    stop: [".", "!"],
    extras: { seed: "3" },
  };
  const { toolCalls, finishReason } = chat(request);
  request.messages.push({ role: "assistant", toolCalls }, { role: "tool", content: "Porto", toolCallId: toolCalls[0].id });
  const [reply, unknown, empty] = chatAll([request, { ...request, model: "unknown" }, { messages: [] }]);
  return `${finishReason} ${reply.text.length} ${unknown.code === "not_granted"} ${empty.code === "invalid"}`;
}

export default class Probe {
  events = [];

  configure(options) {
    this.greeting = options.string("greeting", "hello");
  }

  ingestEvent(event) {
    this.events.push(event);
  }

  async consolidate() {
    await new Promise((resolve) => setTimeout(resolve, 1000));
    this.consolidated = this.events.length;
  }

  async predict(query) {
    switch (query.text) {
      case "events":
        return { answer: this.events.map(show).join("\n") };
      case "query":
        return { answer: show(query) };
      case "crash":
        return stumble(this.events);
      case "misfit":
        return { actionTaken: "dance" };
      case "chat":
        return { answer: converse() };
      case "rerank":
        return { answer: show([...rerank({ query: "qq", documents: ["a", "bbb"] })]) };
      case "embed":
        return { answer: show(embed({ texts: ["a", "bb"], purpose: "query" }).map((vector) => [...vector])) };
      case "world":
        console.log("printed");
        return { answer: `${Date.now() / 1000} false` };
      default:
        return {
          answer: `${this.greeting} ${this.consolidated} ${"🙂"[0]}`,
          actionTaken: "remind_user",
          abstained: true,
          citedEventIds: ["e3", this.events[0].eventId],
          context: [{ text: "recalled", eventIds: ["e2"] }],
          extras: { name: "value" },
        };
    }
  }
}
