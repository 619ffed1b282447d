import path from "node:path";
import { Command, Option } from "commander";
import { PRESETS, type Preset } from "../../src/detect/presets.ts";
import { type LabelledText, readCorpus } from "./corpus.ts";
import { score } from "./score.ts";

const command = new Command("npm run score --")
  .description("Scores the loop detector on labelled replies. docs/detector.md describes the format.")
  .argument("<path...>", "a .jsonl or .jsonl.gz file, or a folder of them")
  .addOption(new Option("--preset <name>", "score this preset only").choices(PRESETS))
  .addOption(
    new Option("--half <which>", "take every other text: tune on one half, check on the other").choices(["1", "2"]),
  )
  .option("--list", "name each miss and false cut")
  .option("--json", "print one JSON document")
  .showHelpAfterError()
  .parse();
const { preset, half, list, json } = command.opts<{ preset?: Preset; half?: string; list?: true; json?: true }>();

function readTexts(): LabelledText[] {
  try {
    // npm runs a script in the project's root, and INIT_CWD is where it was typed.
    return command.args.flatMap((source) => readCorpus(path.resolve(process.env.INIT_CWD ?? "", source)));
  } catch (error) {
    console.error((error as Error).message);
    return process.exit(1);
  }
}

const texts = readTexts().filter((_, index) => !half || (index % 2) + 1 === Number(half));
const scores = (preset ? [preset] : PRESETS).map((name) => ({ name, ...score(texts, name) }));
const rows = Object.fromEntries(
  scores.map(({ name, figures, mistakes }) => [name, json && list ? { ...figures, mistakes } : figures]),
);
if (json) console.log(JSON.stringify(rows));
else {
  console.table(rows);
  if (list) for (const { name, mistakes } of scores) for (const mistake of mistakes) console.log(`${name} ${mistake}`);
}
