// The data in the page, as src/detail.rs writes it.

/**
 * @typedef {object} Scenario
 * @property {number} events how many it has, of which `excerpt` holds some
 * @property {EventView[]} excerpt
 * @property {Ingest[]} ingests
 * @property {QueryDetail[]} queries
 */

/**
 * @typedef {object} Metric
 * @property {string} key
 * @property {string} heading
 * @property {string} meaning
 * @property {"answer" | "judge" | "ranking"} basis
 * @property {number | null} last_rank
 */

/**
 * @typedef {object} EventView
 * @property {string} event_id
 * @property {number} number
 * @property {string} known_at
 * @property {string} speaker
 * @property {string} role
 * @property {string} text
 * @property {string} [statement]
 * @property {string} [valid_from]
 * @property {string} [valid_to]
 * @property {boolean} [is_ignored]
 * @property {{kind: string, by: string, number: number}[]} [changes]
 */

/**
 * @typedef {object} Trace
 * @property {string} [log]
 * @property {Call[]} [model_calls]
 * @property {number} [omitted_calls]
 */

/** @typedef {Trace & {visible_events: number}} Ingest */

/**
 * @typedef {object} Call
 * @property {string} model
 * @property {{role: string, text: string}[]} messages
 * @property {string} [reasoning]
 * @property {string} reply
 * @property {number} [tokens]
 */

/**
 * @typedef {object} QueryDetail
 * @property {string} query_id
 * @property {string} family
 * @property {string} question
 * @property {string} known_at
 * @property {string} as_of
 * @property {string} [ignored_as_of]
 * @property {string} audience
 * @property {number} visible_events
 * @property {string} status
 * @property {Record<string, number>} measures
 * @property {Partial<Record<Metric["basis"], string>>} [reasons]
 * @property {string[]} violations
 * @property {string} why
 * @property {string} [rule]
 * @property {string} gold
 * @property {string[]} [rubric]
 * @property {string} prediction
 * @property {string} [error]
 * @property {string[]} evidence
 * @property {string[]} cited
 * @property {(number | null)[]} evidence_ranks
 * @property {number} explained_ranks
 * @property {string[]} related
 * @property {string[]} [on_the_matter]
 * @property {string[]} [blamed]
 * @property {boolean} [is_abridged]
 * @property {string[]} [context]
 * @property {string[]} [extras]
 * @property {number} fuel
 * @property {number} memory_bytes
 * @property {number} tokens
 * @property {Trace} predict
 */

export {};
