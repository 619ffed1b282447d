// The runs that are under way, as any process sees them. `runs`, `stop`, `/guard` and the page all come here.
import { setTimeout as sleep } from "node:timers/promises";
import { shortName } from "../events/descriptor.ts";
import { createNamer } from "../events/names.ts";
import { sourceName, type WorkSource } from "../events/source.ts";
import { runLists, stopRequests } from "../store/kinds.ts";
import { isAlive } from "../system/identity.ts";
import { dollars } from "../util/dollars.ts";
import { count, duration } from "../util/printable.ts";

/** A harness that doesn't answer its interrupt takes longer, and a chat should not wait for that. */
const STOP_WAIT_MS = 8000;
const CHECK_MS = 100;

export interface ActiveRun extends WorkSource {
  /** Four hex digits, so that it can be typed on a phone. */
  id: string;
  model?: string;
  /** In milliseconds since 1970. */
  startedAt: number;
  /** The replies that the model has given so far. */
  steps: number;
  /** Missing while nothing has been billed by the token. */
  usd?: number;
}

export type NamedRun = ActiveRun & { name: string };

const storedRuns = (state: string): ActiveRun[] =>
  runLists
    .values(state)
    .filter(isAlive)
    .flatMap(({ runs }) => runs);

/** Oldest first. It may lag by half a second. */
export const listRuns = (state: string): NamedRun[] =>
  storedRuns(state)
    .map(createNamer(state))
    .map((run) => ({ ...run, name: sourceName(run) ?? "a run of an unknown agent" }))
    .sort((a, b) => a.startedAt - b.startedAt);

/** Such as "12 min, 41 steps, $3.20". */
export const progressOf = ({ startedAt, steps, usd }: ActiveRun, now = Date.now()): string =>
  [duration(now - startedAt), count(steps, "step"), ...(usd === undefined ? [] : [dollars(usd)])].join(", ");

export interface StopResult {
  /** `asked`: the run has not ended yet, and the gateway goes on trying. */
  outcome: "stopped" | "asked" | "unknown" | "ambiguous";
  run?: NamedRun;
  /** Whole sentences. They quote outside text, so escape them. */
  message: string;
}

/** `wanted` is a run's id, or its job's name, as a person typed it. Throws if the store can't be written. */
export async function stopRun(state: string, wanted: string): Promise<StopResult> {
  const plain = (text = ""): string => text.toLowerCase().replace(/^[\s"'`“”]+|[\s"'`“”.:]+$/g, "");
  const runs = listRuns(state);
  const byId = runs.filter(({ id }) => id === plain(wanted));
  const [run, other] = byId.length > 0 ? byId : runs.filter(({ job }) => job && plain(job) === plain(wanted));
  if (!run) return { outcome: "unknown", message: `No run ${shortName(wanted)} is under way.` };
  if (other) return { outcome: "ambiguous", message: `Several runs have the name ${shortName(wanted)}. Give an id.` };

  stopRequests.write(state, run.id, { startedAt: run.startedAt });
  for (const until = performance.now() + STOP_WAIT_MS; performance.now() < until; await sleep(CHECK_MS)) {
    if (storedRuns(state).some(({ id }) => id === run.id)) continue;
    // The gateway takes the request when it acts on it.
    if (stopRequests.take(state, run.id)) return { outcome: "stopped", run, message: "That run had just ended." };
    const again = run.trigger === "cron" ? " If the job is recurring, it will start again on its schedule." : "";
    return { outcome: "stopped", run, message: `Stopped ${run.name} after ${progressOf(run)}.${again}` };
  }
  return { outcome: "asked", run, message: `Asked the gateway to stop ${run.name}, which has not ended yet.` };
}
