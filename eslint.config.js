import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default [
  { ignores: ["build*/", "**/dist/"] },
  js.configs.recommended,
  ...typescript.configs.strict,
  { ignores: ["tools/viewer/src/**"], languageOptions: { globals: globals.node } },
  { files: ["tools/viewer/src/**"], languageOptions: { globals: globals.browser } },
];
