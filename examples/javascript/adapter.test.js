import assert from "node:assert/strict";
import { test } from "node:test";

import { makeEvent, makeFact, makeQuery } from "#longarc";

import LatestWriteWins from "./adapter.js";

test("the latest write wins", () => {
  const adapter = new LatestWriteWins();
  for (const [eventId, value] of [["e1", "Oslo"], ["e2", "Porto"]]) {
    const statement = makeFact({ subject: "Ana", attribute: "city", value });
    adapter.ingestEvent(makeEvent({ eventId, statement }));
  }
  const ask = (attribute) => {
    const request = { kind: "lookup", path: { subject: "Ana", attributes: [attribute] } };
    return adapter.predict(makeQuery({ request }));
  };
  assert.deepEqual(ask("city"), { answer: "Porto", citedEventIds: ["e2"] });
  assert.deepEqual(ask("employer"), { abstained: true });
});
