// `npm run soak [SEED] [WORD...]` runs each *.soak.ts whose name holds a word, or all of them.
import { randomInt } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { summary } from "./checks.ts";

const args = process.argv.slice(2);
const isNumber = (arg) => /^\d+$/.test(arg);
const seed = Number(args.find(isNumber) ?? randomInt(1e6));
const words = args.filter((arg) => !isNumber(arg));
const names = fs
  .readdirSync(import.meta.dirname)
  .filter((name) => name.endsWith(".soak.ts") && (words.length === 0 || words.some((word) => name.includes(word))));
if (names.length === 0) throw new Error(`no part of the soak is named ${words.join(" or ")}`);

// The stand-ins are cleared away on `exit`, which a signal would skip.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

console.log(`Seed ${seed}, Node ${process.version}, ${os.availableParallelism()} cores`);
for (const name of names) {
  console.log(`\n${path.basename(name, ".soak.ts")}`);
  const { default: soak } = await import(`./${name}`);
  await soak(seed);
}
console.log(
  `\n${summary()} in ${Math.round(process.uptime())} s. To repeat it: npm run soak ${[seed, ...words].join(" ")}`,
);
process.exit();
