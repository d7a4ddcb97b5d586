export type * from "./types/model.d.ts";
export type * from "./types/timeline.d.ts";

import type { ChatReply, ChatRequest, EmbedRequest, RerankRequest } from "./types/model.d.ts";
import type { Event, Fact, Prediction, Query } from "./types/timeline.d.ts";

/**
 * A memory. Make your class the default export of the file that package.json names as `main`; the
 * host constructs one for each scenario. Any method may be async. Whatever it throws is shown with
 * its stack, and `console` writes to the log that the host keeps for each query.
 */
export interface Adapter {
  /** Called once, before the first event. An option that it does not ask for stops the run. */
  configure?(options: Options): void | Promise<void>;
  /** Called for each event in order. An exception fails every query that sees this event. */
  ingestEvent(event: Event): void | Promise<void>;
  /** Called before `predict`: the place to build an index. Later events do not see its effects. */
  consolidate?(): void | Promise<void>;
  /** Runs on a throwaway copy of the adapter, so whatever it changes is lost. */
  predict(query: Query): Prediction | Promise<Prediction>;
}

/** The `--option NAME=VALUE` pairs of a run. A value of the wrong kind throws. */
export interface Options {
  string(name: string, fallback: string): string;
  number(name: string, fallback: number): number;
  boolean(name: string, fallback: boolean): boolean;
  /** Every option, so that none counts as unknown. */
  all(): Record<string, string>;
}

/** The fact that an event states: its own, or a correction's replacement. */
export function statedFact(event: Event): Fact | undefined;

/** Why a model gave no reply. Outages and rate limits never reach an adapter. */
export class ModelError extends Error {
  constructor(code: ModelError["code"], reason?: string);
  code: "not_granted" | "refused" | "too_long" | "budget_spent" | "invalid";
}

/**
 * Asks a model that the run grants, and waits. Sending a request again gets a reply of its own, so
 * retries and votes work.
 * @throws {ModelError}
 */
export function chat(request: ChatRequest): ChatReply;

/** Sends requests side by side. The results keep their order. */
export function chatAll(requests: ChatRequest[]): (ChatReply | ModelError)[];

/**
 * Returns a vector for each text, in order.
 * @throws {ModelError}
 */
export function embed(request: EmbedRequest): Float32Array[];

/**
 * Returns a score for each document, in order. Higher is better, on the model's own scale.
 * @throws {ModelError}
 */
export function rerank(request: RerankRequest): Float32Array;

/**
 * For tests: puts functions in the place of the models, which otherwise are not granted. They may
 * throw a `ModelError`. Returns a function that ends the script.
 */
export function scriptModels(script: {
  chat?: (request: ChatRequest) => Partial<ChatReply>;
  embed?: (request: EmbedRequest) => ArrayLike<number>[];
  rerank?: (request: RerankRequest) => ArrayLike<number>;
}): () => void;

/** For tests: gives an adapter its options as the host does. */
export function configure(adapter: Adapter, values: Record<string, string>): Promise<void>;

/** For tests: by default from the user, in session 1, and known at the start of 1970. */
export function makeEvent(fields?: Partial<Event>): Event;

/** For tests: by default open, certain, and valid from the start of 1970 with no end. */
export function makeFact(fields: Pick<Fact, "subject" | "attribute" | "value"> & Partial<Fact>): Fact;

/** For tests: by default from the user, under the active policy, at the end of the year 9999. */
export function makeQuery(fields?: Partial<Query>): Query;
