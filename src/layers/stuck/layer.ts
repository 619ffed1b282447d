// The layer for runs that go round in circles. It gives each turn's new steps to its policy, and carries out what
// that decides: a note, a hold or an ending.
import { LRUCache } from "lru-cache";
import type { StuckEvent } from "../../events/kinds/stuck.ts";
import { allowedEvents } from "../../store/kinds.ts";
import type { Layer, RequestDecision } from "../../turn/layer.ts";
import type { Step } from "../../turn/steps.ts";
import type { Turn } from "../../turn/turn.ts";
import type { Mode } from "../../util/mode.ts";
import { type CallerContext, type LayerHost, settingsForModel } from "../host.ts";
import { hashOf } from "./fingerprint.ts";
import { createNoteStore } from "./notes.ts";
import { StuckPolicy } from "./policy.ts";
import { Slowing, type SlowingHost } from "./slowing.ts";
import { runStepOf } from "./steps.ts";
import { endingFor, listRepeated, noteFor } from "./words.ts";

const NAME = "the search for stuck runs";
/** Turns that are followed at once, and for how long after a request. One that is dropped is read again if it goes on. */
const REMEMBERED_RUNS = { max: 200, ttl: 3_600_000 };
/** Of a turn that is first seen midway, as after a restart, no rule needs more steps than this. */
const MAX_READ_STEPS = 200;

interface Run {
  policy: StuckPolicy;
  /** The mode and `warnAfter` that it began with. A change starts it afresh, or a note that was only observed would count. */
  settings: string;
  /** The last step that the policy has had. */
  seen?: { index: number; callsHash: string };
  /** When the model's latest reply was complete, and so when its calls began. */
  repliedAtMs?: number;
  slowing?: Slowing;
  /** It was left at full speed: by the owner, or because it can't be held. */
  isLeftAlone?: boolean;
  hasEnded?: boolean;
}

const modeOf = (context: CallerContext, { target }: Turn): Mode =>
  settingsForModel(context, context.settings().stuck, target).mode;

const callsHashOf = ({ calls }: Step): string =>
  hashOf(JSON.stringify(calls.map(({ id, name, args }) => [id, name, args])));

/** Whether these steps go on from the last one seen. They don't after a compaction, or once the person has written. */
function continues({ seen }: Run, steps: Step[]): boolean {
  if (!seen || !steps[0]) return !seen;
  const same = steps[seen.index - steps[0].index];
  return same ? callsHashOf(same) === seen.callsHash : steps[0].index === seen.index + 1;
}

function decide(
  run: Run,
  turn: Turn,
  context: CallerContext,
  host: Pick<SlowingHost, "now" | "onFault">,
): RequestDecision | undefined {
  const isOn = modeOf(context, turn) === "on";
  const canHold = turn.can.maxHoldMs > 0;
  const { model } = turn.target;
  const report = (fields: Pick<StuckEvent, "outcome">): void => {
    const verdict = run.policy.verdict();
    context.audit({ event: "stuck", ...fields, model, repeated: listRepeated(verdict), times: verdict.times });
  };

  // An ending can't stand in a reply that has to be JSON, so such a run is slowed instead.
  const action = run.policy.decide(isOn && !turn.isStructured ? context.settings().stuck.endAfter : 0, canHold);
  run.isLeftAlone ||= run.slowing?.isAllowed();
  if (!run.policy.isSlowed || run.isLeftAlone) {
    run.slowing?.stop();
    run.slowing = undefined;
  }
  if (action === "note") {
    report({ outcome: isOn ? "warned" : "observed" });
    return isOn ? { note: noteFor(run.policy.verdict()) } : undefined;
  }
  if (action === "end") {
    if (!run.hasEnded) report({ outcome: "ended" });
    run.hasEnded = true;
    return { ending: endingFor(run.policy.verdict()) };
  }
  if (!run.policy.isSlowed || run.isLeftAlone) return undefined;
  if (!isOn || !canHold) {
    run.isLeftAlone = true;
    if (run.policy.isWaiting) report({ outcome: isOn ? "waiting" : "observed" });
    return undefined;
  }
  run.slowing ??= new Slowing({
    ...host,
    report: (fields) => report({ outcome: "slowed", ...fields }),
    isAllowed: (id) => allowedEvents.changedAt(context.state, id) !== undefined,
  });
  return run.slowing.hold(turn.runSignal);
}

/** `now` gives milliseconds on a clock that is never set back. */
export function createStuckLayer(
  host: Pick<LayerHost, "contextFor" | "outputStore" | "fault">,
  now = () => performance.now(),
): Layer {
  const runs = new LRUCache<string, Run>({ ...REMEMBERED_RUNS, dispose: (run) => run.slowing?.stop() });
  const newNotes = new WeakMap<Turn, string>();
  const onFault = (error: unknown): void => host.fault(NAME, error);
  const addNotes = createNoteStore(onFault);

  return {
    name: NAME,
    *beforeRequest(turn, steps) {
      const context = host.contextFor(turn.caller);
      const [mode, { warnAfter }] = [modeOf(context, turn), context.settings().stuck];
      if (mode === "off") return undefined;
      const [known, settings] = [runs.get(turn.id), `${mode} ${warnAfter}`];
      const goesOn = known?.settings === settings && continues(known, steps);
      const run = goesOn ? known : { policy: new StuckPolicy(warnAfter), settings };
      if (!known) runs.purgeStale();
      runs.set(turn.id, run);

      const seconds = (now() - (run.repliedAtMs ?? now())) / 1000;
      for (const step of steps.slice(-MAX_READ_STEPS)) {
        if (run.seen && step.index <= run.seen.index) continue;
        run.policy.push(runStepOf(step, seconds, () => host.outputStore(context).folder));
        run.seen = { index: step.index, callsHash: callsHashOf(step) };
        yield;
      }

      const decision = decide(run, turn, context, { now, onFault });
      if (decision?.note) newNotes.set(turn, decision.note);
      // Should the reply's end go unseen, the model's own time counts as the calls', which errs towards waiting.
      run.repliedAtMs = now() + Math.min(decision?.holdMs ?? 0, turn.can.maxHoldMs);
      return decision;
    },
    wantsReply: (turn) => runs.get(turn.id)?.seen !== undefined,
    afterReply(turn) {
      const run = runs.get(turn.id);
      if (run) run.repliedAtMs = now();
    },
    editRequest(turn, request) {
      const context = host.contextFor(turn.caller);
      return modeOf(context, turn) === "on" && addNotes(context, () => request.turns(), newNotes.get(turn));
    },
  };
}
