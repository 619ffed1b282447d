import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { defineConfig } from "tsup";

// The builds run side by side, so none of them may clean the folder for itself.
rmSync("dist", { recursive: true, force: true });

// Everything is bundled, so that the package works wherever it is unpacked or copied. So it carries the licences.
const BUNDLED =
  "@exodus/bytes acorn commander dotenv execa ignore json5 leven lru-cache magic-string tinyglobby valibot".split(" ");
const folders = new Set(BUNDLED.map((name) => `node_modules/${name}`));
const licences: string[] = [];
for (const folder of folders) {
  const { name, license, dependencies = {} } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
  licences.push(`${name}\n\n${file ? readFileSync(`${folder}/${file}`, "utf8") : license}`);
  for (const needed of Object.keys(dependencies).map((each) => `node_modules/${each}`))
    folders.add(existsSync(`${folder}/${needed}`) ? `${folder}/${needed}` : needed);
}
mkdirSync("dist/runtime", { recursive: true });
writeFileSync("dist/runtime/LICENSES.txt", licences.join("\n\n"));

const node = { target: "node20", platform: "node", removeNodeProtocol: false } as const;
/** For the CommonJS libraries in an ES module. */
const REQUIRE =
  'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);';

export default defineConfig([
  { ...node, entry: { index: "src/index.ts" }, format: "esm", dts: { resolve: ["valibot"] } },
  { ...node, entry: { cli: "deploy/cli.ts" }, format: "esm", splitting: false, banner: { js: REQUIRE } },
  // What `deploy` copies. CommonJS, because a patch has to load the rest synchronously.
  {
    ...node,
    entry: {
      preload: "runtime/loader/preload.ts",
      plugin: "runtime/plugin/plugin.ts",
      answers: "runtime/plugin/answers.ts",
      layers: "runtime/gateway/layers.ts",
      watchdog: "runtime/watchdog/main.ts",
      spend_import: "runtime/spend-import/main.ts",
    },
    outDir: "dist/runtime",
    format: "cjs",
    noExternal: [/./],
  },
  // The agent's commands, which `deploy` copies too. A library that they bundle needs the shim for `import.meta.url`.
  {
    ...node,
    entry: {
      safe_exec: "runtime/tools/safe-exec/main.ts",
      safe_exec_settings: "runtime/tools/safe-exec/configured-store.ts",
      safe_read: "runtime/tools/safe-read/main.ts",
    },
    outDir: "dist/runtime",
    format: "cjs",
    noExternal: [/./],
    shims: true,
    // Also merges the many imports of Node's own modules, which shortens every start.
    treeshake: true,
  },
]);
