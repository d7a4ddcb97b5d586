/** @import * as sdk from "../index.js" */

/** A mistake on the command line, for which a stack would only be noise. */
export class OptionError extends Error {}

/** @type {typeof sdk.configure} */
export async function configure(adapter, values) {
  /** @type {Set<string>} */
  const asked = new Set();

  /** @type {<T>(wanted: string, parse: (text: string) => T | undefined) => (name: string, fallback: T) => T} */
  const getter = (wanted, parse) => (name, fallback) => {
    asked.add(name);
    if (!Object.hasOwn(values, name)) return fallback;
    const value = parse(values[name]);
    if (value !== undefined) return value;
    throw new OptionError(`option \`${name}\` cannot be \`${values[name]}\`: it must be ${wanted}`);
  };

  await adapter.configure?.({
    string: getter("text", (text) => text),
    number: getter("a number", (text) => (text.trim() && Number.isFinite(Number(text)) ? Number(text) : undefined)),
    boolean: getter("true or false", (text) => (text === "true" || text === "false" ? text === "true" : undefined)),
    all() {
      for (const name of Object.keys(values)) asked.add(name);
      return { ...values };
    },
  });

  const unknown = Object.keys(values).find((name) => !asked.has(name));
  if (unknown !== undefined) {
    const known = [...asked].map((name) => `\`${name}\``).join(", ") || "no options";
    throw new OptionError(`unknown option \`${unknown}\`; this adapter takes ${known}`);
  }
}
