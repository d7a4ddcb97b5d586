// The data in the page, as src/detail.rs writes it.

/**
 * @typedef {object} Scenario
 * @property {string} scenario_id
 * @property {number} events how many it has, of which `excerpt` holds some
 * @property {EventView[]} excerpt
 * @property {Ingest[]} ingests
 * @property {QueryDetail[]} queries
 * @property {boolean} [abridged] the report had no room left for its details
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
 * @property {string} audience
 * @property {number} visible_events
 * @property {string} status
 * @property {"correct" | "partial" | "wrong" | "not_judged"} verdict
 * @property {number | null} score
 * @property {number} [judge_score]
 * @property {string[]} violations
 * @property {string} why
 * @property {string} [rule]
 * @property {string} gold
 * @property {string[]} [rubric]
 * @property {string} prediction
 * @property {string} [error]
 * @property {string[]} evidence
 * @property {string[]} cited
 * @property {string[]} related
 * @property {string[]} [context]
 * @property {string[]} [extras]
 * @property {number} fuel
 * @property {number} memory_bytes
 * @property {number} tokens
 * @property {Trace} predict
 */

export {};
