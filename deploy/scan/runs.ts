// Follows the turns of a stored session, for runs that went round in circles.

import { messageOf } from "../../src/dialect/openclaw/request.ts";
import type { Json } from "../../src/json/json.ts";
import { callsOf } from "../../src/layers/stuck/judged.ts";
import type { StuckVerdict } from "../../src/layers/stuck/step.ts";
import { createStuckWatch, type StuckWatch } from "../../src/layers/stuck/watch.ts";
import { deedOf, listRepeated } from "../../src/layers/stuck/words.ts";
import { StepAssembler } from "../../src/turn/steps.ts";
import type { ScanInput } from "./cuts.ts";

type TranscriptPlace = NonNullable<ScanInput["place"]>;

/** A turn in which the model would have got a note. Its place is that of the reply which earned the first. */
export interface StuckRun extends TranscriptPlace, Pick<StuckVerdict, "kind" | "times"> {
  repeated: string;
  summary: string;
  /** The replies with calls in the turn, and after how many of them the note and the ending would have come. */
  steps: number;
  warnedAfter: number;
  endedAfter: number | null;
}

export interface RunFinder {
  take(message: Json, place: TranscriptPlace): void;
  /** The turn is over, as it is at the end of a session. */
  endTurn(): void;
}

export function createRunFinder(onRun: (run: StuckRun) => void): RunFinder {
  let watch: StuckWatch | undefined;
  let steps = 0;
  let assembler = new StepAssembler();
  let place: TranscriptPlace = {};
  let run: StuckRun | undefined;

  function endReply(): void {
    const step = assembler.steps.at(-1) ?? assembler.turns.at(-2)?.at(-1);
    assembler = new StepAssembler(steps + 1);
    if (!step?.calls.some(({ result }) => result)) return;
    steps++;
    watch ??= createStuckWatch();
    const due = watch({ calls: callsOf(step) });
    if (!due || due.action === "wait" || run?.endedAfter) return;
    const { verdict } = due;
    const facts = {
      kind: verdict.kind,
      times: verdict.times,
      repeated: listRepeated(verdict),
      summary: deedOf(verdict),
    };
    run ??= { ...place, ...facts, steps, warnedAfter: steps, endedAfter: null };
    if (due.action === "end") Object.assign(run, facts, { endedAfter: steps });
  }

  function endTurn(): void {
    endReply();
    if (run) onRun({ ...run, steps });
    [watch, steps, run] = [undefined, 0, undefined];
  }

  return {
    endTurn,
    take(stored, whereabouts) {
      const message = messageOf(stored);
      if (message.calls) {
        endReply();
        place = whereabouts;
      }
      // A request that failed is made again within the turn.
      if (message.calls?.length === 0 && stored.stopReason === "error") return;
      assembler.add(message);
      if (message.calls?.length === 0 || assembler.turns.length > 1) endTurn();
    },
  };
}
