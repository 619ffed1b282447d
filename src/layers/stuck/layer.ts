// The layer that gives a run that goes round in circles its note, and then its ending. The gateway never stores the
// note, so each request works out all the notes of its history again, and they come out the same.
import type { Layer } from "../../turn/layer.ts";
import type { Turn } from "../../turn/turn.ts";
import { type LayerHost, settingsForModel } from "../host.ts";
import { createJudge } from "./judged.ts";
import { eventFor } from "./watch.ts";

export function createStuckLayer(host: Pick<LayerHost, "contextFor">): Layer {
  const judge = createJudge();
  function policyFor({ caller, target }: Turn) {
    const context = host.contextFor(caller);
    const limits = context.settings().stuck;
    return { limits, audit: context.audit, mode: settingsForModel(context, limits, target).mode };
  }

  return {
    name: "the search for stuck runs",
    *beforeRequest(turn, steps) {
      const { limits, mode, audit } = policyFor(turn);
      if (mode === "off") return undefined;
      const { dues, isNew } = yield* judge(turn.id, steps, limits);
      const due = dues.get(steps.at(-1)?.index ?? 0);
      if (!due || (due.action === "end" && turn.isStructured)) return undefined;
      const isEnding = due.action === "end" && mode === "on";
      const event = (isNew || isEnding) && eventFor({ ...due, isAgain: false }, mode === "observe", turn.target.model);
      if (event) audit(event);
      if (mode !== "on" || due.action === "wait") return undefined;
      return isEnding ? { ending: due.words } : { note: due.words };
    },
    *editRequest(turn, request) {
      const { limits, mode } = policyFor(turn);
      let isEdited = false;
      for (const [place, steps] of (mode === "on" ? request.turns() : []).entries()) {
        const first = steps[0]?.index ?? 0;
        if (first + steps.length <= limits.warnAfter) continue;
        const name = first > 0 ? turn.id : `notes ${turn.caller.session} ${place} ${steps[0]?.calls[0]?.id}`;
        for (const [index, { action, words }] of (yield* judge(name, steps, limits)).dues) {
          // The note goes at the end of a result: every provider takes it there, in any order of messages.
          const result = steps[index - first]?.calls.findLast((call) => call.result)?.result;
          if (action !== "warn" || !result || result.text.endsWith(words)) continue;
          result.replace?.(`${result.text}\n\n${words}`);
          isEdited = true;
        }
      }
      return isEdited;
    },
  };
}
