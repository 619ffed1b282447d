// The watchdog's life: one sample after another, until there is a reason to end.
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { isOpen } from "../../src/store/runs.ts";
import { beat, claimWatch, needsWatchdog, releaseWatch } from "../../src/store/watchdog-record.ts";
import { ownIdentity, type ProcessIdentity } from "../../src/system/identity.ts";
import { watchCrashes } from "./crashes.ts";
import { watchRedlines } from "./redlines.ts";
import { watchRunaways } from "./runaways.ts";
import type { Sample } from "./sampler.ts";
import type { Watchdog } from "./watchdog.ts";

/** Left to itself, V8 lets several megabytes of garbage gather. A collection takes a few milliseconds. */
const COLLECT_EVERY_ROUNDS = 300;

/** Makes the function that takes one sample and acts on it. */
export function createRound(watchdog: Watchdog): () => Promise<Sample | undefined> {
  const parts = Object.entries({
    "the crash rules": watchCrashes(watchdog),
    "the runaway rules": watchRunaways(watchdog),
    "the redline": watchRedlines(watchdog),
  });
  let rounds = 0;
  return async () => {
    if (++rounds % COLLECT_EVERY_ROUNDS === 0) globalThis.gc?.();
    const sample = watchdog.failOpen("a sample", watchdog.sampler.sample);
    if (!sample) return undefined;
    for (const [part, act] of parts) {
      try {
        await act(sample);
      } catch (error) {
        watchdog.fault(part, error);
      }
    }
    return sample;
  };
}

/** After a crash the watchdog stays for as long as the agent has left processes behind. */
function isWanted(watchdog: Watchdog, starter: ProcessIdentity, sample: Sample | undefined): boolean {
  if (watchdog.sampler.isRunning(starter)) return true;
  const runs = watchdog.runs();
  // An open run is of a gateway that is alive, or whose death the next round will report.
  if (runs.some(isOpen)) return true;
  return runs.length > 0 && runs.at(-1)?.stage !== "stopped" && Boolean(sample?.measured.length);
}

/**
 * Makes a function that says whether the watch is still this process's. A full disk is when a warning is needed most,
 * so a watchdog that can't record itself goes on, until it can or another has.
 */
function holdWatch(watchdog: Watchdog, starter: ProcessIdentity | undefined): () => boolean {
  const claim = (): boolean | undefined =>
    watchdog.failOpen("the heartbeat", () => {
      claimWatch(watchdog.state, ownIdentity(), starter);
      return true;
    });
  let isRecorded = claim();
  return () => {
    if (isRecorded) return watchdog.failOpen("the heartbeat", () => beat(watchdog.state)) !== false;
    if (watchdog.failOpen("the heartbeat", () => needsWatchdog(watchdog.state)) === false) return false;
    isRecorded = claim();
    return true;
  };
}

/** Without a `starter`, the gateway that started it, the watchdog doesn't end with the gateway. */
export async function runRounds(watchdog: Watchdog, stop: AbortSignal, starter?: ProcessIdentity): Promise<void> {
  // Uninstalling removes the bundle, which ends the watchdogs of all the state folders that used it.
  if (!fs.existsSync(watchdog.bundle)) return;
  if (starter && !watchdog.sampler.isRunning(starter) && watchdog.runs().every(({ stage }) => stage === "stopped"))
    return;
  const holdsWatch = holdWatch(watchdog, starter);
  const round = createRound(watchdog);
  while (!stop.aborted && fs.existsSync(watchdog.bundle) && holdsWatch()) {
    const isOff = watchdog.context.mode(watchdog.rules().mode) === "off";
    const sample = isOff ? undefined : await round();
    if (starter && (isOff || !isWanted(watchdog, starter, sample))) break;
    await sleep(watchdog.rules().sampleSeconds * 1000, undefined, { signal: stop }).catch(() => {});
  }
  releaseWatch(watchdog.state, process.pid);
}
