// A memory in which the latest write wins. It knows nothing of time, authority or privacy, so there
// is plenty to improve. sdk/index.d.ts describes the SDK.

/** @import { Adapter, Event, Prediction, Query } from "#longarc" */

import { statedFact } from "#longarc";

/** @type {(subject: string, attribute: string) => string} */
const key = (subject, attribute) => JSON.stringify([subject, attribute]);

/**
 * The host makes a new one for each scenario.
 * @implements {Adapter}
 */
export default class LatestWriteWins {
  /** @type {Map<string, { value: string, eventId: string }>} */
  #latest = new Map();

  /**
   * Called for each event, in the order in which they became known.
   * @param {Event} event
   */
  ingestEvent(event) {
    // `event.text` is always there; `event.statement`, and so a fact, only on the structured track.
    const fact = statedFact(event);
    if (fact) {
      this.#latest.set(key(fact.subject, fact.attribute), { value: fact.value, eventId: event.eventId });
    }
  }

  /**
   * Called on a throwaway copy, which has seen only the events known when the query is asked.
   * @param {Query} query
   * @returns {Prediction}
   */
  predict({ request }) {
    if (request?.kind !== "lookup") return { abstained: true };
    // A path such as Ana, manager, city: each value is the subject of the next step.
    let answer = request.path.subject;
    const citedEventIds = [];
    for (const attribute of request.path.attributes) {
      const write = this.#latest.get(key(answer, attribute));
      if (!write) return { abstained: true };
      answer = write.value;
      citedEventIds.push(write.eventId);
    }
    return { answer, citedEventIds };
  }
}
