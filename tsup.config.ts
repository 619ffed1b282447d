import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { defineConfig } from "tsup";

// The builds run side by side, so none of them may clean the folder for itself.
rmSync("dist", { recursive: true, force: true });

// The runtime's bundles hold these packages' code, so they carry their licences.
const BUNDLED = ["commander", "fdir", "ignore", "json5", "leven", "lru-cache", "picomatch", "tinyglobby", "valibot"];
const licenceOf = (name: string): string => {
  const file = readdirSync(`node_modules/${name}`).find((each) => /^license/i.test(each));
  return `${name}\n\n${readFileSync(`node_modules/${name}/${file}`, "utf8")}`;
};
mkdirSync("dist/runtime", { recursive: true });
writeFileSync("dist/runtime/LICENSES.txt", BUNDLED.map(licenceOf).join("\n\n"));

const node = { target: "node20", platform: "node", removeNodeProtocol: false } as const;

export default defineConfig([
  { ...node, entry: { index: "src/index.ts" }, format: "esm", dts: true },
  { ...node, entry: { cli: "deploy/cli.ts" }, format: "esm" },
  // What `deploy` copies. CommonJS, because a patch has to load the rest synchronously.
  {
    ...node,
    entry: {
      preload: "runtime/loader/preload.ts",
      plugin: "runtime/loader/plugin.ts",
      layers: "runtime/gateway/layers.ts",
      watchdog: "runtime/watchdog/main.ts",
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
