import { wholeCharacters } from "../../src/detect/characters.ts";
import { DEFAULT_PRESET, PRESETS, type Preset } from "../../src/detect/presets.ts";
import { count, printable, withCommas } from "../../src/printable.ts";
import { paint } from "../terminal.ts";
import type { Hit, Hits, Subject } from "./cuts.ts";

/** A text that at least one preset would cut. */
export type ScanResult = { file: string } & Pick<Subject, "channel" | "leash"> & Subject["place"] & Hits;

export interface Totals {
  files: number;
  texts: number;
  chars: number;
  cuts: Record<Preset, number>;
}

const SHOWN_UNIT_CHARS = 70;
const REASONS: Record<string, string> = {
  cycle: "one unit repeats exactly",
  blank: "nothing but white space",
  echo: "the same passages keep coming back",
  stale: "most passages came three times before",
  template: "only numbers or the order change",
  rut: "one frame of words, with other words in its gaps",
  nesting: "lines are indented ever deeper",
  noise: "nothing but symbols",
  salad: "word after word with no grammar",
  ratio: "the text deflates too well",
};

function heading({ file, line, session, seq, time, model, channel, tool, chars, leash }: ScanResult): string {
  const details = [
    session && `session ${session} #${seq}`,
    time,
    model,
    tool ? `${channel} of ${tool}` : channel,
    count(chars, "character"),
    leash > 1 && `the request earned ${leash} times the leash`,
  ];
  return `${paint("bold", printable(line ? `${file}:${line}` : file))}  ${printable(details.filter(Boolean).join(", "))}`;
}

const verdict = ({ at, onset, signal, ratio }: Hit): string =>
  `${paint("red", `cuts at ${withCommas(at)}`)}  ${signal}: ${REASONS[signal]}, from ${withCommas(onset)} (deflates ${ratio.toFixed(1)}x)`;

export function describeResult(finding: ScanResult, isSavedCut = false): string[] {
  const { cuts } = finding;
  const unit = (cuts.balanced ?? cuts.eager ?? cuts.careful ?? cuts.ratio)?.unit ?? "";
  const shown = printable(wholeCharacters(unit.slice(0, SHOWN_UNIT_CHARS)).replaceAll("\r\n", "\n"));
  const passes = isSavedCut ? "has not cut yet where the saved text ends" : paint("green", "passes");
  return [
    heading(finding),
    ...PRESETS.map((preset) => `  ${preset.padEnd(9)} ${cuts[preset] ? verdict(cuts[preset]) : passes}`),
    `  ${"repeats".padEnd(9)} "${shown}"${unit.length > SHOWN_UNIT_CHARS ? "…" : ""}`,
    "",
  ];
}

export function describeTotals(totals: Totals): string {
  const tally = PRESETS.map(
    (preset) => `${preset}${preset === DEFAULT_PRESET ? " (the default)" : ""} ${withCommas(totals.cuts[preset])}`,
  );
  const amount = `${count(totals.texts, "text")} (${count(totals.chars, "character")}) in ${count(totals.files, "file")}`;
  const isClean = PRESETS.every((preset) => totals.cuts[preset] === 0);
  return `Scanned ${amount}. ${isClean ? "No preset would cut anything." : `Cuts: ${tally.join(", ")}.`}`;
}
