import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "viewer/web/three/viewer.js"] },
  js.configs.recommended,
  { files: ["**/page/*.js", "viewer/web/three/**/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["sdk/node/*.mjs", "tests/sdk/**/*.{js,mjs}"], languageOptions: { globals: globals.node } },
  {
    files: ["tests/browser/*.js", "tests/hosts/three/**/*.js", "cli/bench/peers/*.js"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];
