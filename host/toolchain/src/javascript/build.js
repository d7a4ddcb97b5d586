// Usage, in the project's folder: node build.js WORK
// Bundles the project, and writes WORK/component.wasm and WORK/inputs.json.

import fs from "node:fs";
import { SourceMap } from "node:module";
import os from "node:os";
import path from "node:path";
import process from "node:process";

import { componentize } from "@bytecodealliance/componentize-js";
import * as esbuild from "esbuild";

// What a project of format 1 provides: these files, and the signature of `serve`.
const SDK = "sdk";
const ENTRY = `
export { default as Adapter } from "./";
export { serve } from "./${SDK}/component.js";
`;
/** @param {boolean} canRerank A project has its own copy of the SDK, which may be from 0.1.0. */
const component = (canRerank) => `
import { chat, embed } from "longarc:adapter/model@1.0.0";
${canRerank ? 'import { score } from "longarc:adapter/rerank@1.0.0";' : "const score = undefined;"}
import { Adapter, serve } from "./bundle.js";
import origins from "./origins.js";
const served = serve(Adapter, { chat, embed, score }, origins);
export const memory = served.memory;
export const lifecycle = served.lifecycle;
`;

async function bundle() {
  const { outputFiles, metafile } = await esbuild.build({
    stdin: { contents: ENTRY, resolveDir: process.cwd(), sourcefile: "longarc-host" },
    outfile: "bundle.js",
    write: false,
    bundle: true,
    format: "esm",
    // Packages then leave out what they would need from Node.
    platform: "browser",
    target: "es2024",
    loader: { ".md": "text" },
    sourcemap: "external",
    sourcesContent: false,
    metafile: true,
    logLevel: "warning",
  });
  const [map, code] = [".map", ".js"].map((end) => outputFiles.find((file) => file.path.endsWith(end))?.text ?? "");
  return { code, origins: originsOf(code, new SourceMap(JSON.parse(map))), inputs: Object.keys(metafile.inputs) };
}

/** @type {(code: string, map: SourceMap) => string[]} */
function originsOf(code, map) {
  const sdk = path.relative(".", fs.realpathSync(SDK)) + path.sep;
  return code.split("\n").map((line, index) => {
    const entry = map.findEntry(index, line.length - line.trimStart().length);
    if (!("originalSource" in entry) || !entry.originalSource) return "";
    const file = decodeURI(entry.originalSource);
    return file.startsWith(sdk) ? "" : `${file}:${entry.originalLine + 1}`;
  });
}

/** @type {(code: string, origins: string[]) => Promise<Uint8Array>} */
async function wrap(code, origins) {
  const witWorld = fs.readFileSync(path.join(SDK, "wit/adapter.wit"), "utf8");
  // Not in the project, because componentize-js cannot take a path that has spaces.
  const scratch = fs.mkdtempSync(path.join(fs.realpathSync(os.tmpdir()), "longarc-"));
  process.on("exit", () => fs.rmSync(scratch, { recursive: true }));
  process.chdir(scratch);
  fs.writeFileSync("bundle.js", code);
  fs.writeFileSync("origins.js", `export default ${JSON.stringify(origins)};`);
  const canRerank = witWorld.includes("interface rerank");
  const worldName = canRerank ? "full" : "adapter";
  fs.writeFileSync("component.js", component(canRerank));
  try {
    const sourcePath = path.resolve("component.js");
    const disableFeatures = ["http", "fetch-event"];
    return (await componentize({ sourcePath, witWorld, worldName, disableFeatures })).component;
  } catch (error) {
    const message = error instanceof Error ? error.message : String(error);
    const inSource = message.replace(/[^\s@]*bundle\.js:(\d+):\d+/g, (place, line) => origins[line - 1] || place);
    throw new Error(inSource, { cause: error });
  }
}

try {
  const work = process.argv[2];
  const { code, origins, inputs } = await bundle();
  fs.writeFileSync(path.join(work, "inputs.json"), JSON.stringify(inputs));
  fs.writeFileSync(path.join(work, "component.wasm"), await wrap(code, origins));
} catch (error) {
  // esbuild has shown its own errors.
  if (error instanceof Error && !("errors" in error)) process.stderr.write(`${error.message}\n`);
  process.exitCode = 1;
}
