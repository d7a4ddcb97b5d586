/**
 * For each line of the bundle, the `file:line` that it came from. It is empty for the SDK's own.
 * @typedef {string[]} Origins
 */

const MAX_CAUSES = 8;

/**
 * Whatever was thrown, with its stack and its causes, in terms of the adapter's own files.
 * @type {(error: unknown, origins: Origins, depth?: number) => string}
 */
export function describe(error, origins, depth = 0) {
  if (!(error instanceof Error)) return describeValue(error);
  const lines = [`${error.name}: ${error.message}`];
  // The engine writes a frame as `name@file:line:column`.
  for (const [, name, line] of (error.stack ?? "").matchAll(/^(.*)@.*bundle\.js:(\d+):\d+$/gm)) {
    const origin = origins[Number(line) - 1];
    if (origin) lines.push(`  at ${name.replace("async*", "async ") || "<anonymous>"} (${origin})`);
  }
  if (error.cause !== undefined && depth < MAX_CAUSES) {
    lines.push(`caused by ${describe(error.cause, origins, depth + 1)}`);
  }
  return lines.join("\n");
}

/** @type {(value: unknown) => string} */
function describeValue(value) {
  try {
    return typeof value === "object" ? JSON.stringify(value) : String(value);
  } catch {
    return "an object that is not an Error was thrown";
  }
}
