import fs from "node:fs";
import { globSync } from "tinyglobby";
import { brokenLinks } from "./links.ts";
import { flawsOf } from "./structure.ts";

const files = globSync("{src,runtime,deploy}/**/*.ts");
const pages = globSync(["*.md", "{docs,skill}/**/*.md"]);
const sources = new Map(files.map((file) => [file, fs.readFileSync(file, "utf8")]));
const flaws = [...flawsOf(sources), ...pages.flatMap(brokenLinks)];
console.log(
  [...flaws, `Checked the structure of ${files.length} files, and the links of ${pages.length} pages.`].join("\n"),
);
process.exitCode = flaws.length > 0 ? 1 : 0;
