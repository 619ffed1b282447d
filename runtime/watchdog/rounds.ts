// The watchdog's main loop: one sample after another, until it is no longer needed.
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { isOpen } from "../../src/store/gateway-starts.ts";
import { beat, claimWatch, needsWatchdog, releaseWatch } from "../../src/store/watchdog-record.ts";
import { ownIdentity, type ProcessIdentity } from "../../src/system/identity.ts";
import { trackRunaways } from "../../src/watchdog/runaways.ts";
import type { Sample } from "../../src/watchdog/sample.ts";
import { createActions } from "./actions.ts";
import { watchCrashes } from "./crashes.ts";
import { watchDangers } from "./dangers.ts";
import { watchLeftBehind } from "./left-behind.ts";
import { watchRedlines } from "./redlines.ts";
import type { Watchdog } from "./watchdog.ts";

/** Unprompted, V8 lets several megabytes of garbage gather. A collection takes a few milliseconds. */
const COLLECT_EVERY_ROUNDS = 30;

export function createRounds(watchdog: Watchdog) {
  const actions = createActions(watchdog);
  const dangers = watchDangers(watchdog, actions);
  const findRunaways = trackRunaways();
  // None of these is awaited, so sampling goes on during a kill.
  const parts = Object.entries<(sample: Sample) => unknown>({
    "the crash rules": watchCrashes(watchdog),
    "the danger rules": dangers.onSample,
    "the runaway rules": (sample) => actions.take(findRunaways(sample.commands, watchdog.rules), sample),
    "the redline": watchRedlines(watchdog),
    "the list of what is left behind": watchLeftBehind(watchdog),
  });
  let rounds = 0;
  return {
    /** Takes one sample and acts on it. */
    round(): Sample | undefined {
      if (++rounds % COLLECT_EVERY_ROUNDS === 0) globalThis.gc?.();
      const sample = watchdog.failOpen("a sample", watchdog.sampler.sample);
      for (const [part, act] of sample ? parts : []) {
        const work = watchdog.failOpen(part, () => act(sample as Sample));
        if (work instanceof Promise) work.catch((error) => watchdog.fault(part, error));
      }
      return sample;
    },
    /** Waits until the next sample is due, and checks the host's margins meanwhile. */
    async rest(stop: AbortSignal): Promise<void> {
      const dueAt = performance.now() + watchdog.rules().sampleSeconds * 1000;
      const onFault = (error: unknown): void => watchdog.fault("the danger rules", error);
      while (dueAt - performance.now() >= 1 && !stop.aborted) {
        const waitMs = isOff(watchdog) ? undefined : await dangers.checkMargins().catch(onFault);
        const ms = Math.max(1, Math.min(dueAt - performance.now(), waitMs ?? dueAt));
        await sleep(ms, undefined, { signal: stop }).catch(() => {});
      }
    },
  };
}

const isOff = (watchdog: Watchdog): boolean => watchdog.context.mode(watchdog.rules().mode) === "off";

/** After a crash the watchdog stays for as long as the agent has left processes behind. */
function isStillNeeded(watchdog: Watchdog, starter: ProcessIdentity, sample: Sample | undefined): boolean {
  if (watchdog.sampler.isRunning(starter)) return true;
  const runs = watchdog.runs();
  // An open record is that of a live gateway, or of one whose death the next sample will report.
  if (runs.some(isOpen)) return true;
  return runs.length > 0 && runs.at(-1)?.stage !== "stopped" && Boolean(sample?.measured.length);
}

/**
 * Makes a function that renews the heartbeat, and returns false once another watchdog has taken over. A watchdog that
 * can't write its record keeps running, since a full disk is when it is needed most.
 */
function startHeartbeat(watchdog: Watchdog, starter: ProcessIdentity | undefined): () => boolean {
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

/** `starter` is the gateway that started this watchdog. Without one, it runs until it is stopped. */
export async function runRounds(watchdog: Watchdog, stop: AbortSignal, starter?: ProcessIdentity): Promise<void> {
  // Uninstalling removes the bundle, which ends the watchdog of every state folder that used it.
  if (!fs.existsSync(watchdog.bundle)) return;
  if (starter && !watchdog.sampler.isRunning(starter) && watchdog.runs().every(({ stage }) => stage === "stopped"))
    return;
  const heartbeat = startHeartbeat(watchdog, starter);
  const { round, rest } = createRounds(watchdog);
  while (!stop.aborted && fs.existsSync(watchdog.bundle) && heartbeat()) {
    const sample = isOff(watchdog) ? undefined : round();
    if (starter && (isOff(watchdog) || !isStillNeeded(watchdog, starter, sample))) break;
    await rest(stop);
  }
  releaseWatch(watchdog.state, process.pid);
}
