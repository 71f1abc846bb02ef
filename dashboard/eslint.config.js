import js from "@eslint/js";

const browser = { AbortSignal: "readonly", HTMLElement: "readonly", document: "readonly", fetch: "readonly", setTimeout: "readonly" };

export default [js.configs.recommended, { files: ["page/*.js"], languageOptions: { globals: browser } }];
