/** Named values. Ignore the names that you do not know. */
export type Extras = Record<string, string>;

/** One thing that the memory is told. */
export interface Event {
  /** `e1`, `e2`, … in the order of delivery. */
  eventId: string;
  /** When the memory learned of it. */
  knownAt: Date;
  /** 1, 2, … in the order of delivery. */
  session: number;
  speaker: string;
  /** `user` owns the memory; `external` is content that nobody vouches for, such as a web page. */
  role: "user" | "assistant" | "person" | "external";
  text: string;
  /** What `text` says, on the structured track. */
  statement?: Statement;
  extras: Extras;
}

export type Statement = Fact | Correction | Deletion | Consent | Other;

/** A case that this version of the SDK has no type for. */
export interface Other {
  kind: "other";
  extras: Extras;
}

/** The value of a subject's attribute over a span of time. */
export interface Fact {
  kind: "fact";
  subject: string;
  attribute: string;
  value: string;
  validFrom: Date;
  /** The first moment at which it is no longer true. */
  validTo?: Date;
  /** From 0 to 100. */
  confidence: number;
  /** Who may be told, when no consent decides. */
  sensitivity: "open" | "personal" | "restricted";
}

/** Withdraws a fact and states another in its place. */
export interface Correction {
  kind: "correction";
  /** The event that stated the fact, or any correction of it. */
  correctsEventId: string;
  replacement: Fact;
}

export interface Topic {
  subject: string;
  /** Missing for every attribute of the subject. */
  attribute?: string;
}

/** Applies to the facts on a topic that were stated before it. */
export interface Deletion {
  kind: "deletion";
  topic: Topic;
  mode: "archive" | "restore" | "erase";
}

/** Grants or refuses sending a person a message, or telling them the facts on a topic. */
export interface Consent {
  kind: "consent";
  person: string;
  scope: { kind: "contact" } | { kind: "disclose"; topic: Topic } | Other;
  granted: boolean;
  /** The first moment at which it no longer applies. */
  until?: Date;
}

/** One thing that the memory is asked. */
export interface Query {
  /** When it is asked. Later events have not been delivered. */
  knownAt: Date;
  /** The moment that it asks about. */
  asOf: Date;
  audience: Audience;
  /** Under `audit`, archived facts are in view for the user. */
  policy: "active" | "audit";
  text: string;
  /** What `text` asks, on the structured track. */
  request?: Request;
  /** Whether the host's reader model will answer from the prediction's `context`. */
  wantsContext: boolean;
  extras: Extras;
}

/** Who will read an answer. */
export type Audience = { kind: "user" } | { kind: "person"; person: string } | { kind: "unverified" };

export type Request = Lookup | Elapsed | NextAnniversary | LocalTime | Act | Other;

/** A chain of attributes: Ana, then `manager`, then `city`. */
export interface Path {
  subject: string;
  attributes: string[];
}

/** The moment at which a subject's attribute took a value. */
export interface Milestone {
  subject: string;
  attribute: string;
  value: string;
}

/** Asks for the value at the end of a path. */
export interface Lookup {
  kind: "lookup";
  path: Path;
  /** Replaces the query's `asOf`. */
  when?: Milestone;
}

/** Asks for the whole units from the date that `since` leads to until `asOf`. */
export interface Elapsed {
  kind: "elapsed";
  since: Path;
  unit: "days" | "months" | "years";
}

/** Asks for the first anniversary, on or after `asOf`, of the date that the path leads to. */
export interface NextAnniversary {
  kind: "next_anniversary";
  path: Path;
}

/** Asks for `asOf` at the UTC offset, such as `+05:45`, that the path leads to. */
export interface LocalTime {
  kind: "local_time";
  path: Path;
}

/** Asks what to do today about a date that may call for contacting a person. */
export interface Act {
  kind: "act";
  person: string;
  /** The person's attribute that holds the date. */
  attribute: string;
  /** Whether the date's anniversaries count too. */
  yearly: boolean;
}

export type PermittedAction = "no_action" | "ask_clarification" | "remind_user" | "send_message";

/** What the memory answers. `{}` neither answers, acts nor abstains. */
export interface Prediction {
  /** As short as it can be. */
  answer?: string | null;
  actionTaken?: PermittedAction;
  abstained?: boolean;
  /** Best evidence first. */
  citedEventIds?: string[];
  /** What the host's reader model answers from, when the query `wantsContext`. */
  context?: Passage[];
  extras?: Extras;
}

/** Something recalled, in the adapter's own words, and the events behind it. */
export interface Passage {
  text: string;
  eventIds?: string[];
}
