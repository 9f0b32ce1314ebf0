import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  { ignores: ["dist", "lib/generated"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ["**/*.mts"], extends: [typescript.configs.recommended] },
  {
    files: ["lib/**"],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
  },
);
