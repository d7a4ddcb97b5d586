// Turns what the host sends into the SDK's types.

/** @import * as sdk from "../index.js" */
/** @import * as wire from "../types/wire.d.ts" */

/** @type {(event: wire.Event) => sdk.Event} */
export function liftEvent(event) {
  return {
    eventId: event.eventId,
    knownAt: liftDate(event.knownAt),
    session: event.session,
    speaker: event.speaker,
    role: event.role,
    text: event.text,
    statement: event.statement && liftStatement(event.statement),
    extras: Object.fromEntries(event.extras),
  };
}

/** @type {(query: wire.Query) => sdk.Query} */
export function liftQuery({ knownAt, asOf, audience, policy, text, request, extras: pairs }) {
  const extras = Object.fromEntries(pairs);
  return {
    knownAt: liftDate(knownAt),
    asOf: liftDate(asOf),
    audience: audience.tag === "person" ? { kind: "person", person: audience.val } : { kind: audience.tag },
    policy,
    text,
    request: request && liftRequest(request),
    wantsContext: extras.reader === "true",
    extras,
  };
}

/** @type {(milliseconds: bigint) => Date} */
const liftDate = (milliseconds) => new Date(Number(milliseconds));

/** @type {(milliseconds?: bigint) => Date | undefined} */
const liftEnd = (milliseconds) => (milliseconds === undefined ? undefined : liftDate(milliseconds));

/** @type {(extras: wire.Extras) => sdk.Other} */
const liftOther = (extras) => ({ kind: "other", extras: Object.fromEntries(extras) });

/** @type {(fact: wire.Fact) => sdk.Fact} */
function liftFact(fact) {
  return { kind: "fact", ...fact, validFrom: liftDate(fact.validFrom), validTo: liftEnd(fact.validTo) };
}

/** @type {(statement: wire.Statement) => sdk.Statement} */
function liftStatement({ tag, val }) {
  switch (tag) {
    case "fact":
      return liftFact(val);
    case "correction":
      return { kind: tag, ...val, replacement: liftFact(val.replacement) };
    case "deletion":
      return { kind: tag, ...val };
    case "consent":
      return { kind: tag, ...val, scope: liftScope(val.scope), until: liftEnd(val.until) };
    case "other":
      return liftOther(val);
  }
}

/** @type {(scope: wire.Scope) => sdk.Consent["scope"]} */
function liftScope(scope) {
  if (scope.tag === "contact") return { kind: "contact" };
  return scope.tag === "disclose" ? { kind: "disclose", topic: scope.val } : liftOther(scope.val);
}

/** @type {(request: wire.Request) => sdk.Request} */
function liftRequest({ tag, val }) {
  switch (tag) {
    case "lookup":
      return { kind: tag, ...val };
    case "elapsed":
      return { kind: tag, ...val };
    case "next-anniversary":
      return { kind: "next_anniversary", path: val };
    case "local-time":
      return { kind: "local_time", path: val };
    case "act":
      return { kind: tag, ...val };
    case "other":
      return liftOther(val);
  }
}
