// `npm run bench [WORD...]` runs each *.bench.ts whose name holds a word, or all of them, in a process of its own.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const words = process.argv.slice(2);
const names = fs
  .readdirSync(import.meta.dirname)
  .filter((name) => name.endsWith(".bench.ts") && (words.length === 0 || words.some((word) => name.includes(word))));
if (names.length === 0) throw new Error(`no benchmark is named ${words.join(" or ")}`);

console.log(`Node ${process.version}, ${os.availableParallelism()} cores of ${os.cpus()[0]?.model}`);
for (const name of names) {
  console.log(`\n${path.basename(name, ".bench.ts")}`);
  const args = [...process.execArgv, "--expose-gc", path.join(import.meta.dirname, name)];
  if (spawnSync(process.execPath, args, { stdio: "inherit" }).status !== 0) process.exitCode = 1;
}
