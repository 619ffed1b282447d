import fs from "node:fs";
import { globSync } from "tinyglobby";
import { flawsOf } from "./structure.ts";

const files = globSync("{src,runtime,deploy}/**/*.ts");
const flaws = flawsOf(new Map(files.map((file) => [file, fs.readFileSync(file, "utf8")])));
console.log([...flaws, `Checked the structure of ${files.length} files.`].join("\n"));
process.exitCode = flaws.length > 0 ? 1 : 0;
