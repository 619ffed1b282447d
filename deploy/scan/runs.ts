// Follows the turns of a stored session, for runs that went round in circles.
import { imageAt } from "../../src/conversation/stuck/replies.ts";
import { createStuckWatch, type StuckWatch } from "../../src/conversation/stuck/watch.ts";
import { deedOf, listRepeated } from "../../src/conversation/stuck/words.ts";
import type { RunCall, StuckVerdict } from "../../src/detect/stuck/step.ts";
import { textIn } from "../../src/dialect/turns.ts";
import { type Json, listOf } from "../../src/json/json.ts";
import { isGatewayMessage } from "../../src/openclaw/turns.ts";
import type { Subject } from "./cuts.ts";

type Whereabouts = NonNullable<Subject["place"]>;

/** A turn in which the model would have got a note. Its place is that of the reply which earned the first. */
export interface StuckRun extends Whereabouts, Pick<StuckVerdict, "kind" | "times"> {
  repeated: string;
  summary: string;
  /** The replies with calls in the turn, and after how many of them the note and the ending would have come. */
  steps: number;
  warnedAfter: number;
  endedAfter: number | null;
}

export interface RunFinder {
  take(message: Json, place: Whereabouts): void;
  /** The turn is over, as it is at the end of a session. */
  endTurn(): void;
}

interface StoredReply {
  place: Whereabouts;
  open: Json[];
  calls: RunCall[];
}

export function createRunFinder(onRun: (run: StuckRun) => void): RunFinder {
  let watch: StuckWatch | undefined;
  let steps = 0;
  let reply: StoredReply | undefined;
  let run: StuckRun | undefined;

  function endReply(): void {
    const { calls = [], place } = reply ?? {};
    reply = undefined;
    if (calls.length === 0) return;
    steps++;
    watch ??= createStuckWatch();
    const due = watch({ calls });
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

  function takeResult({ toolCallId, content, isError }: Json): void {
    const index = reply?.open.findIndex(({ id }) => id === toolCallId) ?? -1;
    if (!reply || index < 0) return;
    const [{ name, arguments: args }] = reply.open.splice(index, 1);
    reply.calls.push({ name: String(name), args, result: textIn(content), isError: isError === true });
    if (listOf(content).some((part) => part?.type === "image")) reply.calls.push(imageAt(steps));
  }

  return {
    endTurn,
    take(message, place) {
      if (message?.role === "toolResult") takeResult(message);
      else if (message?.role === "user" && !isGatewayMessage(textIn(message.content))) endTurn();
      else if (message?.role === "assistant") {
        endReply();
        const open = listOf(message.content).filter((block) => block?.type === "toolCall");
        if (open.length > 0) reply = { place, open, calls: [] };
        // A request that failed is made again within the turn.
        else if (message.stopReason !== "error") endTurn();
      }
    },
  };
}
