// The rule that tells when a run goes round in circles: a step that repeats a recent one adds 1 to a score, any other
// takes 1 away, and the run is stuck once the score reaches its limit.
import type { Json } from "../../json/json.ts";
import { parseArguments } from "../../openclaw/tool-outcomes.ts";
import { redactFields } from "../../redact/names.ts";
import { areNearlyEqual, type Fingerprint, fingerprintOf, type RunStep } from "./fingerprint.ts";

/** The longest cycle that is seen. */
const REMEMBERED_STEPS = 50;

export interface StuckVerdict {
  /** One call, several by turns, calls that differ a little and fail alike, or a reply without calls. */
  kind: "call" | "cycle" | "near-repeat" | "reply";
  /** The calls, each as its name and its arguments, or the reply. Only values under a secret's name are hidden. */
  repeated: string[];
  /** How often the commonest of them came. */
  times: number;
}

/** A step and all its repeats. */
interface Series {
  times: number;
  kind: StuckVerdict["kind"];
  /** Filled in at the first repeat, so that the arguments of new steps are not kept. */
  repeated: string[];
}

export interface JudgedStep extends Fingerprint {
  /** A `similar` step is a nearly equal call with the same failure. A `rerun` is the first repeat after a new edit. */
  novelty: "new" | "similar" | "rerun" | "repeat";
  /** How many steps ago it last came, and whether it or any step since then has waited. */
  distance: number;
  isWaiting: boolean;
  series: Series;
}

const valuesOf = (args: Json): string[] =>
  typeof args === "object" && args !== null ? Object.values(args).flatMap(valuesOf) : [String(args)];

/** Secrets are known by their names, so they are hidden before the names are dropped. */
function describe({ text, calls }: RunStep): string[] {
  if (!calls?.length) return [text ?? ""];
  return calls.map(({ name, args }) => {
    const parsed = parseArguments(args);
    return [name, ...valuesOf(redactFields(parsed))].join(" ").trim();
  });
}

/** Follows the steps of one turn. */
export class RepeatTracker {
  /** From 0 up to `limit`, at which the run is stuck. */
  score = 0;
  /** The latest steps, oldest first. */
  readonly steps: JudgedStep[] = [];

  constructor(private readonly limit: number) {}

  push(step: RunStep): JudgedStep {
    const judged = this.judge(step);
    if (this.steps.push(judged) > REMEMBERED_STEPS) this.steps.shift();
    const change = judged.novelty === "new" || judged.isWaiting ? -1 : judged.novelty === "rerun" ? 0 : 1;
    this.score = Math.min(this.limit, Math.max(0, this.score + change));
    return judged;
  }

  /** What the latest steps have repeated. */
  verdict(): StuckVerdict {
    const latest = this.steps.slice(-Math.max(this.limit, this.steps.at(-1)?.distance ?? 0));
    const repeats = latest.filter(({ novelty }) => novelty !== "new");
    const all = [...new Set(repeats.map(({ series }) => series))].sort((a, b) => b.times - a.times);
    const repeated = [...new Set(all.flatMap((series) => series.repeated))];
    const { kind = "call", times = 0 } = all[0] ?? {};
    return { kind: repeated.length > 1 ? "cycle" : kind, repeated, times };
  }

  private judge(step: RunStep): JudgedStep {
    const print = fingerprintOf(step);
    const sameResults = this.steps.filter(({ results }) => results !== undefined && results === print.results);
    const exact = sameResults.findLast(({ calls }) => calls === print.calls);
    const earlier = exact ?? sameResults.findLast((other) => areNearlyEqual(other, print));
    if (!earlier) {
      const series: Series = { times: 1, kind: step.calls?.length ? "call" : "reply", repeated: [] };
      return { ...print, novelty: "new", distance: 0, isWaiting: false, series };
    }

    const { series } = earlier;
    if (series.times++ === 1) series.repeated = describe(step);
    if (!exact && series.kind === "call") series.kind = "near-repeat";
    const since = this.steps.slice(this.steps.lastIndexOf(earlier) + 1);
    const isRerun = since.some(({ novelty, edits }) => novelty === "new" && edits);
    const novelty = isRerun ? "rerun" : exact ? "repeat" : "similar";
    const isWaiting = print.waits || since.some(({ waits }) => waits);
    return { ...print, novelty, distance: since.length + 1, isWaiting, series };
  }
}
