/** @import * as sdk from "../index.js" */

/** @type {typeof sdk.makeEvent} */
export function makeEvent(fields) {
  return { eventId: "e1", knownAt: new Date(0), session: 1, speaker: "", role: "user", text: "", extras: {}, ...fields };
}

/** @type {typeof sdk.makeFact} */
export function makeFact(fields) {
  return { kind: "fact", validFrom: new Date(0), confidence: 100, sensitivity: "open", ...fields };
}

/** @type {typeof sdk.makeQuery} */
export function makeQuery(fields) {
  const knownAt = fields?.knownAt ?? new Date("9999-12-31T23:59:59Z");
  return {
    knownAt,
    asOf: knownAt,
    audience: { kind: "user" },
    policy: "active",
    text: "",
    wantsContext: false,
    extras: {},
    ...fields,
  };
}
