import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/target/", "**/.*/", "runs/", "examples/*/sdk/"] },
  js.configs.recommended,
  {
    // Adapters run in an engine that has the web's globals, and none of Node's.
    files: ["guest-adapters/**", "examples/**", "tests/e2e/**"].map((folder) => `${folder}/*.js`),
    languageOptions: { globals: globals.worker },
  },
  { files: ["examples/command/*.mjs", "tests/releases/*/*.mjs"], languageOptions: { globals: globals.node } },
  { files: ["host/*/assets/**/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["tests/browser/**/*.mjs"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
