// The layer that keeps the list of runs, and stops one when the owner asks. Both go through the store, so that the
// command line can do what the chat can.
import { randomBytes } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { EventContext } from "../../events/events.ts";
import type { Caller } from "../../openclaw/caller.ts";
import { redact } from "../../redact/redact.ts";
import type { ActiveRun } from "../../runs/runs.ts";
import { runLists, stopRequests } from "../../store/kinds.ts";
import { ownIdentity, type ProcessIdentity } from "../../system/identity.ts";
import type { Layer } from "../../turn/layer.ts";
import type { Turn } from "../../turn/turn.ts";
import { catching } from "../../util/errors.ts";
import type { LayerHost } from "../host.ts";
import { costOfAttempt } from "../spend/amounts.ts";

const NAME = "the list of runs";
/** The list is written, and requests to stop are looked for, this often while there is a run. No request waits for it. */
const ROUND_MS = 500;
/** A transport may be unable to act at the moment that it is asked, so it is asked again. */
const STOP_AGAIN_MS = 2000;
/** OpenClaw runs a few at a time. Past this, the oldest leaves the list. */
const MAX_RUNS = 500;
/** An event may be recorded a moment after the run that it ended. */
const ENDED_MS = 5000;
const STOPPED = "[LLM Stream Guard: the owner stopped this run.]";

interface FollowedRun {
  run: ActiveRun;
  turn: Turn;
  stop(words: string): void;
  stoppedAt?: number;
}

export interface RunsLayer extends Layer {
  /** What an event of this caller's should say of the run that its session has under way. */
  contextOf(caller: Caller): EventContext | undefined;
}

const contextOfRun = ({ id, steps, usd, trigger, job }: ActiveRun): EventContext => ({
  trigger,
  job,
  run: { id, steps, usd },
});

export function createRunsLayer(host: Pick<LayerHost, "contextFor" | "fault">): RunsLayer {
  const followed = new Map<string, FollowedRun>();
  const ended = new LRUCache<string, ActiveRun>({ max: MAX_RUNS, ttl: ENDED_MS });
  const { state } = host.contextFor({});
  let identity: ProcessIdentity | undefined;
  let written = "[]";
  let isRoundDue = false;

  function stopIfAsked(each: FollowedRun): void {
    const { run, turn, stoppedAt } = each;
    const isDue = stoppedAt
      ? performance.now() - stoppedAt >= STOP_AGAIN_MS
      : stopRequests.take(state, run.id)?.startedAt === run.startedAt;
    if (!isDue) return;
    if (!stoppedAt) host.contextFor(turn.caller).audit({ event: "stop", model: run.model, ...contextOfRun(run) });
    each.stoppedAt = performance.now();
    each.stop(STOPPED);
  }

  function writeList(): void {
    const runs = Array.from(followed.values(), ({ run }) => run);
    const text = JSON.stringify(runs);
    if (text === written) return;
    identity ??= ownIdentity();
    if (runs.length > 0) runLists.write(state, String(process.pid), { ...identity, runs });
    else runLists.remove(state, String(process.pid));
    written = text;
  }

  function planRound(): void {
    if (!isRoundDue) setTimeout(round, ROUND_MS).unref();
    isRoundDue = true;
  }

  const round = catching(
    (error) => host.fault(NAME, error),
    () => {
      isRoundDue = false;
      if (followed.size > 0) planRound();
      for (const each of followed.values()) stopIfAsked(each);
      writeList();
    },
  );

  function newId(): string {
    const id = randomBytes(2).toString("hex");
    return followed.has(id) ? newId() : id;
  }

  return {
    name: NAME,
    onRunStart(turn, stop) {
      const { caller, trigger, target } = turn;
      const context = host.contextFor(caller);
      if (context.mode("on") === "off") return undefined;
      const job = turn.job?.name;
      const run = {
        id: newId(),
        ...caller,
        trigger,
        job: job && redact(job, context.variables()),
        model: target.model,
        startedAt: Date.now(),
        steps: 0,
      };
      followed.set(run.id, { run, turn, stop });
      if (followed.size > MAX_RUNS) followed.delete(followed.keys().next().value ?? "");
      planRound();
      return () => {
        if (followed.get(run.id)?.run === run) followed.delete(run.id);
        if (run.session) ended.set(run.session, run);
      };
    },
    afterReply(turn, attempt) {
      const run = [...followed.values()].find((each) => each.turn.id === turn.id)?.run;
      if (!run) return;
      const { usd } = costOfAttempt(turn, attempt);
      if (usd > 0) run.usd = (run.usd ?? 0) + usd;
      if (attempt.outcome === "finished") run.steps++;
    },
    contextOf({ agent, session }) {
      const own = [...followed.values()].filter(({ run }) => agent && run.agent === agent && run.session === session);
      // Where a release names no sessions, only an agent's single run is certain.
      const run = (session || own.length === 1 ? own.at(-1)?.run : undefined) ?? ended.get(session ?? "");
      return run && contextOfRun(run);
    },
  };
}
