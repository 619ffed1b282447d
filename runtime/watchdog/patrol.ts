// The watchdog's life: one sample after another, until there is a reason to end.
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { ownIdentity, type ProcessIdentity } from "../../src/store/identity.ts";
import { isOpen } from "../../src/store/runs.ts";
import { beat, claimWatch, needsWatchdog, releaseWatch } from "../../src/store/watchdog-record.ts";
import { createCrashDuty } from "./crash-duty.ts";
import type { Post } from "./post.ts";
import { createRedlineDuty } from "./redline-duty.ts";
import { createRunawayDuty } from "./runaway-duty.ts";
import type { Sample } from "./sampler.ts";

/** Left to itself, V8 lets several megabytes of garbage gather. A collection takes a few milliseconds. */
const COLLECT_EVERY_ROUNDS = 300;

/** Makes the function that takes one sample and acts on it. */
export function createRound(post: Post): () => Promise<Sample | undefined> {
  const duties = Object.entries({
    "the crash rules": createCrashDuty(post),
    "the runaway rules": createRunawayDuty(post),
    "the redline": createRedlineDuty(post),
  });
  let rounds = 0;
  return async () => {
    if (++rounds % COLLECT_EVERY_ROUNDS === 0) globalThis.gc?.();
    const sample = post.failOpen("a sample", post.sampler.sample);
    if (!sample) return undefined;
    for (const [part, duty] of duties) {
      try {
        await duty(sample);
      } catch (error) {
        post.fault(part, error);
      }
    }
    return sample;
  };
}

/** After a crash the watchdog stays for as long as the agent has left processes behind. */
function isWanted(post: Post, starter: ProcessIdentity, sample: Sample | undefined): boolean {
  if (post.sampler.isRunning(starter)) return true;
  const runs = post.runs();
  // An open run is of a gateway that is alive, or whose death the next round will report.
  if (runs.some(isOpen)) return true;
  return runs.length > 0 && runs.at(-1)?.stage !== "stopped" && Boolean(sample?.measured.length);
}

/**
 * Makes a function that says whether the watch is still this process's. A full disk is when a warning is needed most,
 * so a watchdog that can't record itself goes on, until it can or another has.
 */
function holdWatch(post: Post, starter: ProcessIdentity | undefined): () => boolean {
  const claim = (): boolean | undefined =>
    post.failOpen("the heartbeat", () => {
      claimWatch(post.state, ownIdentity(), starter);
      return true;
    });
  let isRecorded = claim();
  return () => {
    if (isRecorded) return post.failOpen("the heartbeat", () => beat(post.state)) !== false;
    if (post.failOpen("the heartbeat", () => needsWatchdog(post.state)) === false) return false;
    isRecorded = claim();
    return true;
  };
}

/** Without a `starter`, the gateway that started it, the watchdog doesn't end with the gateway. */
export async function patrol(post: Post, stop: AbortSignal, starter?: ProcessIdentity): Promise<void> {
  // Uninstalling removes the bundle, which ends the watchdogs of all the state folders that used it.
  if (!fs.existsSync(post.bundle)) return;
  if (starter && !post.sampler.isRunning(starter) && post.runs().every(({ stage }) => stage === "stopped")) return;
  const holdsWatch = holdWatch(post, starter);
  const round = createRound(post);
  while (!stop.aborted && fs.existsSync(post.bundle) && holdsWatch()) {
    const isOff = post.context.mode(post.rules().mode) === "off";
    const sample = isOff ? undefined : await round();
    if (starter && (isOff || !isWanted(post, starter, sample))) break;
    await sleep(post.rules().sampleSeconds * 1000, undefined, { signal: stop }).catch(() => {});
  }
  releaseWatch(post.state, process.pid);
}
