import { wholeCharacters } from "../../src/detect/characters.ts";
import { DEFAULT_PRESET, PRESETS, type Preset } from "../../src/detect/presets.ts";
import { redact } from "../../src/redact/redact.ts";
import { count, printable, withCommas } from "../../src/util/printable.ts";
import { paint } from "../terminal.ts";
import type { PresetCut, PresetCuts, ScanInput } from "./cuts.ts";
import type { StuckRun } from "./runs.ts";

/** A text that at least one preset would cut. */
export type ScanResult = { file: string } & Pick<ScanInput, "channel" | "leash"> & ScanInput["place"] & PresetCuts;

export interface Totals {
  files: number;
  texts: number;
  chars: number;
  cuts: Record<Preset, number>;
  stuckRuns: number;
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

const titled = (file: string, line: number | undefined, details: unknown[]): string =>
  `${paint("bold", printable(line ? `${file}:${line}` : file))}  ${printable(details.filter(Boolean).join(", "))}`;

function heading({ file, line, session, seq, time, model, channel, tool, chars, leash }: ScanResult): string {
  const details = [
    session && `session ${session} #${seq}`,
    time,
    model,
    tool ? `${channel} of ${tool}` : channel,
    count(chars, "character"),
    leash > 1 && `the request earned ${leash} times the leash`,
  ];
  return titled(file, line, details);
}

const verdict = ({ at, onset, signal, ratio }: PresetCut): string =>
  `${paint("red", `cuts at ${withCommas(at)}`)}  ${signal}: ${REASONS[signal]}, from ${withCommas(onset)} (deflates ${ratio.toFixed(1)}x)`;

export function describeResult(finding: ScanResult, isSavedCut = false): string[] {
  const { cuts } = finding;
  const unit = (cuts.balanced ?? cuts.eager ?? cuts.careful ?? cuts.ratio)?.unit ?? "";
  const shown = printable(wholeCharacters(redact(unit).slice(0, SHOWN_UNIT_CHARS)).replaceAll("\r\n", "\n"));
  const passes = isSavedCut ? "has not cut yet where the saved text ends" : paint("green", "passes");
  return [
    heading(finding),
    ...PRESETS.map((preset) => `  ${preset.padEnd(9)} ${cuts[preset] ? verdict(cuts[preset]) : passes}`),
    `  ${"repeats".padEnd(9)} "${shown}"${unit.length > SHOWN_UNIT_CHARS ? "…" : ""}`,
    "",
  ];
}

export function describeRun(file: string, run: StuckRun): string[] {
  const { line, session, seq, time, model, steps, warnedAfter, slowedAfter, endedAfter, summary } = run;
  const details = [session && `session ${session} #${seq}`, time, model, `a run of ${count(steps, "step")}`];
  const outcomes = [
    `a note after step ${warnedAfter}`,
    slowedAfter && `slowed after step ${slowedAfter}`,
    endedAfter ? paint("red", `ends after step ${endedAfter}`) : "no ending",
  ];
  return [
    titled(file, line, details),
    `  ${"stuck".padEnd(9)} ${outcomes.filter(Boolean).join(", ")}`,
    `  ${"repeats".padEnd(9)} the agent ${summary}`,
    "",
  ];
}

export function describeTotals(totals: Totals): string {
  const tally = PRESETS.map(
    (preset) => `${preset}${preset === DEFAULT_PRESET ? " (the default)" : ""} ${withCommas(totals.cuts[preset])}`,
  );
  const amount = `${count(totals.texts, "text")} (${count(totals.chars, "character")}) in ${count(totals.files, "file")}`;
  const stuck = totals.stuckRuns > 0 ? ` ${count(totals.stuckRuns, "run")} went round in circles.` : "";
  const isClean = PRESETS.every((preset) => totals.cuts[preset] === 0);
  return `Scanned ${amount}. ${isClean ? "No preset would cut anything." : `Cuts: ${tally.join(", ")}.`}${stuck}`;
}
