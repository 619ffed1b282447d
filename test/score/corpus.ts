// Reads a labelled corpus: JSON Lines, plain or packed with gzip. docs/detector.md describes the fields.
import { readdirSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import { gunzipSync } from "node:zlib";
import * as v from "valibot";
import { CHANNELS } from "../../src/detect/verdict.ts";

const CORPUS_FILE = /\.jsonl(\.gz)?$/;

const Entry = v.pipe(
  v.object({
    text: v.string(),
    label: v.picklist(["loop", "healthy"]),
    onset: v.nullish(v.pipe(v.number(), v.integer(), v.minValue(0)), 0),
    channel: v.nullish(v.picklist(CHANNELS), "text"),
    prompt: v.nullish(v.string(), ""),
    id: v.nullish(v.union([v.string(), v.number()])),
    kind: v.nullish(v.string()),
  }),
  v.check(({ text, onset }) => onset <= text.length, "Expected the onset to lie within the text"),
);
export type LabelledText = v.InferOutput<typeof Entry>;

/** Runs `work`, and says in any error where it was. */
function at<T>(place: string, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    throw new Error(`${place}: ${(cause as Error).message}`, { cause });
  }
}

function parse(line: string, place: string): LabelledText {
  const { success, output, issues } = v.safeParse(Entry, JSON.parse(line));
  if (success) return { ...output, id: output.id ?? place };
  throw new Error([v.getDotPath(issues[0]), issues[0].message.slice(0, 200)].filter(Boolean).join(": "));
}

function readFile(file: string): LabelledText[] {
  const bytes = at(file, () => (file.endsWith(".gz") ? gunzipSync(readFileSync(file)) : readFileSync(file)));
  return new TextDecoder()
    .decode(bytes)
    .split("\n")
    .flatMap((line, index) => {
      const place = `${file}:${index + 1}`;
      return line.trim() === "" ? [] : [at(place, () => parse(line, place))];
    });
}

/** Takes a file, or a folder, of which it reads the corpus files but no subfolder. */
export function readCorpus(source: string): LabelledText[] {
  const stats = statSync(source, { throwIfNoEntry: false });
  if (!stats) throw new Error(`${source}: no such file or folder.`);
  const files = stats.isDirectory()
    ? readdirSync(source)
        .filter((name) => CORPUS_FILE.test(name))
        .map((name) => path.join(source, name))
    : [source];
  const texts = files.flatMap(readFile);
  if (texts.length === 0) throw new Error(`${source}: expected labelled texts in .jsonl or .jsonl.gz, but found none.`);
  return texts;
}
