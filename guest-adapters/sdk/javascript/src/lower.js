// Checks what an adapter hands over, and turns it into what the host takes. A value of the wrong
// type would otherwise abort the engine, without a word on which value it was.

/** @typedef {(value: any, place: string) => any} Lower */

/** @type {(value: unknown, place: string, wanted: string) => never} */
function refuse(value, place, wanted) {
  const found = typeof value === "string" ? JSON.stringify(value) : value === null ? "null" : typeof value;
  throw new TypeError(`${place} must be ${wanted}, not ${found}`);
}

/** @type {(wanted: string, test: (value: any) => boolean) => Lower} */
const check = (wanted, test) => (value, place) => (test(value) ? value : refuse(value, place, wanted));

const string = check("a string", (value) => typeof value === "string");
const boolean = check("true or false", (value) => typeof value === "boolean");
const number = check("a number", Number.isFinite);
const count = check("a whole number", (value) => Number.isInteger(value) && value >= 0 && value < 2 ** 32);
const array = check("an array", Array.isArray);
const object = check("a plain object", (value) => Object.prototype.toString.call(value) === "[object Object]");

/** @type {Lower} */
const schema = (value, place) => JSON.stringify(object(value, place));

/** @type {(lower: Lower, fallback?: unknown) => Lower} */
const optional = (lower, fallback) => (value, place) => {
  const given = value ?? fallback;
  return given === undefined ? undefined : lower(given, place);
};

/** @type {(lower: Lower) => Lower} */
const list = (lower) => (value, place) =>
  Array.from(array(value, place), (item, index) => lower(item, `${place}[${index}]`));

/** @type {(...names: string[]) => Lower} */
const oneOf = (...names) => (value, place) =>
  names.includes(value) ? value.replaceAll("_", "-") : refuse(value, place, `one of ${names.join(", ")}`);

/** @type {(fields: Record<string, Lower>) => Lower} */
const record = (fields) => (value, place) => {
  const unknown = Object.keys(object(value, place)).find((name) => !Object.hasOwn(fields, name));
  if (unknown !== undefined) {
    throw new TypeError(`${place} cannot have \`${unknown}\`; its fields are ${Object.keys(fields).join(", ")}`);
  }
  return Object.fromEntries(
    Object.entries(fields).map(([name, lower]) => [name, lower(value[name], `${place}.${name}`)]),
  );
};

/** @type {Lower} */
const extras = (value, place) =>
  Object.entries(object(value ?? {}, place)).map(([name, text]) => [name, string(text, `${place}.${name}`)]);

const eventIds = optional(list(string), []);

export const lowerPrediction = record({
  answer: optional(string),
  actionTaken: optional(oneOf("no_action", "ask_clarification", "remind_user", "send_message"), "no_action"),
  abstained: optional(boolean, false),
  citedEventIds: eventIds,
  context: optional(list(record({ text: string, eventIds })), []),
  extras,
});

/** @type {Lower} */
const format = (value, place) =>
  typeof value === "object"
    ? { tag: "json-schema", val: record({ schema })(value, place).schema }
    : { tag: oneOf("text", "json")(value, place) };

/** @type {Lower} */
function tool(value, place) {
  const { parameters, ...rest } = record({ name: string, description: string, parameters: schema })(value, place);
  return { ...rest, parametersSchema: parameters };
}

const message = record({
  role: string,
  content: optional(string, ""),
  toolCalls: optional(list(record({ id: string, name: string, arguments: string })), []),
  toolCallId: optional(string),
});

const chatRequest = record({
  model: optional(string),
  messages: list(message),
  format: optional(format, "text"),
  tools: optional(list(tool), []),
  maxTokens: optional(count),
  temperature: optional(number),
  stop: optional(list(string), []),
  extras,
});

/** @type {Lower} */
export function lowerChatRequest(value, place) {
  const { stop, ...request } = chatRequest(value, place);
  return { ...request, extras: [...stop.map((/** @type {string} */ text) => ["stop", text]), ...request.extras] };
}

export const lowerRerankRequest = record({ model: optional(string), query: string, documents: list(string), extras });

export const lowerEmbedRequest = record({
  model: optional(string),
  texts: list(string),
  purpose: optional(oneOf("document", "query"), "document"),
  extras,
});
