import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/"] },
  js.configs.recommended,
  { files: ["**/page/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["tests/browser/*.js", "cli/bench/peers/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
