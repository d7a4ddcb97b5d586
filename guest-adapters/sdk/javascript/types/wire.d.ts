// The types of wit/adapter.wit, as componentize-js passes them. Adapters never see these.

import type * as sdk from "../index.js";

type Case<Tag, Value> = { tag: Tag; val: Value };
type Replace<Type, Fields> = Omit<Type, "kind" | keyof Fields> & Fields;

export type Extras = [string, string][];

export type Fact = Replace<sdk.Fact, { validFrom: bigint; validTo?: bigint }>;

export type Scope = { tag: "contact" } | Case<"disclose", sdk.Topic> | Case<"other", Extras>;

export type Statement =
  | Case<"fact", Fact>
  | Case<"correction", Replace<sdk.Correction, { replacement: Fact }>>
  | Case<"deletion", Omit<sdk.Deletion, "kind">>
  | Case<"consent", Replace<sdk.Consent, { scope: Scope; until?: bigint }>>
  | Case<"other", Extras>;

export type Event = Replace<sdk.Event, { knownAt: bigint; statement?: Statement; extras: Extras }>;

export type Request =
  | Case<"lookup", Omit<sdk.Lookup, "kind">>
  | Case<"elapsed", Omit<sdk.Elapsed, "kind">>
  | Case<"next-anniversary", sdk.Path>
  | Case<"local-time", sdk.Path>
  | Case<"act", Omit<sdk.Act, "kind">>
  | Case<"other", Extras>;

export interface Query extends Pick<sdk.Query, "policy" | "text"> {
  knownAt: bigint;
  asOf: bigint;
  audience: { tag: "user" | "unverified" } | Case<"person", string>;
  request?: Request;
  extras: Extras;
}

export type ModelError = {
  tag: "not-granted" | "refused" | "too-long" | "budget-spent" | "invalid";
  val?: string;
};

export type ChatResult = Case<"ok", Replace<sdk.ChatReply, { extras: Extras }>> | Case<"err", ModelError>;

/** The `model` and `rerank` imports. `embed` and `score` throw an error whose `payload` is a `ModelError`. */
export interface Host {
  chat(requests: object[]): ChatResult[];
  embed(request: object): Float32Array[];
  score(request: object): Float32Array;
}
