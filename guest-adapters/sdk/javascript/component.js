// Joins an adapter to the component's exports. Only `longarc-host build` may use this file.

/** @import * as sdk from "./index.js" */
/** @import * as wire from "./types/wire.d.ts" */

import { liftEvent, liftQuery } from "./src/lift.js";
import { lowerPrediction } from "./src/lower.js";
import { connect } from "./src/model.js";
import { OptionError, configure } from "./src/options.js";
import { describe } from "./src/stack.js";

/**
 * @param {new () => sdk.Adapter} Adapter
 * @param {wire.Host} host
 * @param {import("./src/stack.js").Origins} origins
 */
export function serve(Adapter, host, origins) {
  if (typeof Adapter !== "function" || !Adapter.prototype) {
    throw new TypeError("the default export must be a class with the methods ingestEvent and predict");
  }
  /** @type {sdk.Adapter} */
  let adapter;

  /** @param {() => unknown} method */
  async function call(method) {
    try {
      // Not sooner: the top level runs during the build, where there is no host.
      if (!adapter) {
        connect(host);
        adapter = new Adapter();
      }
      return { tag: "ok", val: await method() };
    } catch (error) {
      return { tag: "err", val: error instanceof OptionError ? error.message : describe(error, origins) };
    }
  }

  return {
    lifecycle: {
      configure: (/** @type {wire.Extras} */ options) => call(() => configure(adapter, Object.fromEntries(options))),
      consolidate: () => call(() => adapter.consolidate?.()),
    },
    memory: {
      ingestEvent: (/** @type {wire.Event} */ event) => call(() => adapter.ingestEvent(liftEvent(event))),
      predict: (/** @type {wire.Query} */ query) =>
        call(async () => lowerPrediction(await adapter.predict(liftQuery(query)), "the prediction")),
    },
  };
}
