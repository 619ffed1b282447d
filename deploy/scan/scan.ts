import { PRESETS } from "../../src/detect/presets.ts";
import type { Channel } from "../../src/detect/verdict.ts";
import { codeOf, messageOf } from "../../src/util/errors.ts";
import { printable, printableJson } from "../../src/util/printable.ts";
import { say } from "../terminal.ts";
import { findCuts } from "./cuts.ts";
import { createProgress } from "./progress.ts";
import { createRunFinder, type StuckRun } from "./runs.ts";
import { filesAt, inputsOf } from "./sources.ts";
import { STANDARD_INPUT } from "./text.ts";
import { describeResult, describeRun, describeTotals, type ScanResult, type Totals } from "./view.ts";

export interface ScanOptions {
  channel?: Channel;
  json?: boolean;
}

const JSON_VERSION = 1;
const MISSING = "no such file or folder";
const CAUSES: Record<string, string> = { ENOENT: MISSING, ENOTDIR: MISSING, EACCES: "permission denied" };

/** Scans every name, going on past those that can't be read, and says whether all could be. */
export async function scan(names: string[], { channel, json }: ScanOptions): Promise<boolean> {
  const totals: Totals = {
    files: 0,
    texts: 0,
    chars: 0,
    cuts: { careful: 0, balanced: 0, eager: 0, ratio: 0 },
    stuckRuns: 0,
  };
  const findings: ScanResult[] = [];
  const stuckRuns: (StuckRun & { file: string })[] = [];
  const problems: { file: string; problem: string }[] = [];
  let readChars = 0;
  const progress = createProgress(
    () => `Scanning file ${totals.files + 1}: ${(readChars / 1e6).toFixed(0)} million characters so far`,
  );
  const labelOf = (name: string): string => (name === STANDARD_INPUT ? "(standard input)" : name);

  function warn(name: string, problem: string): void {
    problems.push({ file: labelOf(name), problem });
    progress.clear();
    console.error(printable(`llm-stream-guard: ${labelOf(name)}: ${problem}`));
  }

  function onProgress(chars: number): void {
    readChars += chars;
    progress.tick();
  }

  async function scanFile(file: string): Promise<void> {
    const runs = createRunFinder((run) => {
      totals.stuckRuns++;
      progress.clear();
      if (json) stuckRuns.push({ file: labelOf(file), ...run });
      else say(...describeRun(labelOf(file), run));
    });
    for await (const input of inputsOf(file, { channel, runs, warn: (problem) => warn(file, problem) })) {
      const outcome = await findCuts(input, onProgress);
      totals.texts++;
      totals.chars += outcome.chars;
      const cutting = PRESETS.filter((preset) => outcome.cuts[preset]);
      if (cutting.length === 0) continue;
      for (const preset of cutting) totals.cuts[preset]++;
      const { place, channel: its, leash } = input;
      const finding = { file: labelOf(file), ...place, channel: its, leash, ...outcome };
      progress.clear();
      if (json) findings.push(finding);
      else say(...describeResult(finding, input.isSavedCut));
    }
    totals.files++;
  }

  const failed = (name: string) => (error: unknown) => warn(name, CAUSES[codeOf(error) ?? ""] ?? messageOf(error));
  for (const name of names) {
    for (const file of (await filesAt(name).catch(failed(name))) ?? []) await scanFile(file).catch(failed(file));
  }
  progress.clear();
  if (json) say(printableJson({ version: JSON_VERSION, totals, findings, stuckRuns, problems }, 2));
  else if (totals.texts > 0 || problems.length === 0) say(describeTotals(totals));
  return problems.length === 0;
}
