// Follows the turns of a stored session, for runs that went round in circles.
import { messageOf } from "../../src/dialect/openclaw/request.ts";
import type { Json } from "../../src/json/json.ts";
import { StuckPolicy } from "../../src/layers/stuck/policy.ts";
import { runStepOf } from "../../src/layers/stuck/steps.ts";
import type { StuckVerdict } from "../../src/layers/stuck/tracker.ts";
import { listRepeated, summaryOf } from "../../src/layers/stuck/words.ts";
import { DEFAULT_END_AFTER, DEFAULT_REPEATS } from "../../src/settings/stuck.ts";
import { StepAssembler } from "../../src/turn/steps.ts";
import type { ScanInput } from "./cuts.ts";

type TranscriptPlace = NonNullable<ScanInput["place"]>;

/** A turn in which the model would have got a note. Its place is that of the reply which earned the first. */
export interface StuckRun extends TranscriptPlace, Pick<StuckVerdict, "kind" | "times"> {
  repeated: string;
  summary: string;
  /** The replies with calls in the turn, and after how many of them the note, the slowing and the ending would have come. */
  steps: number;
  warnedAfter: number;
  slowedAfter: number | null;
  endedAfter: number | null;
}

export interface RunFinder {
  take(message: Json, place: TranscriptPlace): void;
  /** The turn is over, as it is at the end of a session. */
  endTurn(): void;
}

export function createRunFinder(onRun: (run: StuckRun) => void): RunFinder {
  let policy = new StuckPolicy(DEFAULT_REPEATS);
  let steps = 0;
  let assembler = new StepAssembler();
  /** Where the latest reply stands, and how long after it its last result was stored. */
  let place: TranscriptPlace = {};
  let seconds = 0;
  let run: StuckRun | undefined;

  function endReply(): void {
    const step = assembler.steps.at(-1) ?? assembler.turns.at(-2)?.at(-1);
    assembler = new StepAssembler(steps + 1);
    if (!step?.calls.some(({ result }) => result)) return;
    steps++;
    if (run?.endedAfter) return;
    policy.push(runStepOf(step, seconds));
    const action = policy.decide(DEFAULT_END_AFTER);
    if (run && policy.isSlowed) run.slowedAfter ??= steps;
    if (!action) return;
    const verdict = policy.verdict();
    const facts = {
      kind: verdict.kind,
      times: verdict.times,
      repeated: listRepeated(verdict),
      summary: summaryOf(verdict),
    };
    run ??= { ...place, ...facts, steps, warnedAfter: steps, slowedAfter: null, endedAfter: null };
    if (action === "end") Object.assign(run, facts, { endedAfter: steps });
  }

  function endTurn(): void {
    endReply();
    if (run) onRun({ ...run, steps });
    [policy, steps, run] = [new StuckPolicy(DEFAULT_REPEATS), 0, undefined];
  }

  return {
    endTurn,
    take(stored, storedAt) {
      const message = messageOf(stored);
      if (message.calls) {
        endReply();
        place = storedAt;
      }
      if (message.results) seconds = (Date.parse(storedAt.time ?? "") - Date.parse(place.time ?? "")) / 1000 || 0;
      // A request that failed is made again within the turn.
      if (message.calls?.length === 0 && stored.stopReason === "error") return;
      assembler.add(message);
      if (message.calls?.length === 0 || assembler.turns.length > 1) endTurn();
    },
  };
}
