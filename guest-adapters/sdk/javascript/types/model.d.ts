import type { Extras } from "./timeline.d.ts";

/** A conversation for a chat model to continue. The host decides whatever is left out. */
export interface ChatRequest {
  /** One of the operator's aliases. */
  model?: string;
  messages: Message[];
  /** Any text, a JSON object, or JSON that follows a JSON Schema. */
  format?: "text" | "json" | { schema: object };
  tools?: Tool[];
  maxTokens?: number;
  temperature?: number;
  /** Texts at which the reply ends. */
  stop?: string[];
  extras?: Extras;
}

export interface Message {
  role: "system" | "user" | "assistant" | "tool";
  content?: string;
  /** The tools that an assistant message calls. */
  toolCalls?: ToolCall[];
  /** The call that a tool message answers. */
  toolCallId?: string;
}

/** A function that a model may ask the adapter to call. */
export interface Tool {
  name: string;
  description: string;
  /** The JSON Schema of its arguments. */
  parameters: object;
}

export interface ToolCall {
  id: string;
  name: string;
  /** JSON, as the model wrote it. */
  arguments: string;
}

export interface ChatReply {
  /** Missing when the model only calls tools. */
  text?: string;
  toolCalls: ToolCall[];
  /** Usually `stop`, `length` or `tool_calls`. */
  finishReason: string;
  extras: Extras;
}

export interface EmbedRequest {
  /** One of the operator's aliases. */
  model?: string;
  texts: string[];
  /** Some models embed a question differently from a `document`, which is the default. */
  purpose?: "document" | "query";
  extras?: Extras;
}

export interface RerankRequest {
  /** One of the operator's aliases. */
  model?: string;
  query: string;
  documents: string[];
  extras?: Extras;
}
