// What a dying gateway can't report itself.
import fs from "node:fs";
import { handlerFrom } from "../../src/settings/error-handler.ts";
import { storePath } from "../../src/store/folder.ts";
import { waitingCalls } from "../../src/store/handler-calls.ts";
import * as store from "../../src/store/runs.ts";
import { crashLoop } from "../../src/watch/crash-loop.ts";
import { crashLoopAccount } from "../../src/watch/incident.ts";
import { warn } from "../host.ts";
import { reportDeath, startRunner } from "../life/error-handler.ts";
import { fileIncident } from "./file-incident.ts";
import type { Post } from "./post.ts";
import type { Sample } from "./sampler.ts";

/** A call that its own runner has not taken by now has lost that runner. */
const ABANDONED_MS = 4000;

export function createCrashDuty(post: Post): (sample: Sample) => void {
  const { state, context } = post;
  /** Also on disk, for the next watchdog. */
  let toldAt = 0;
  /** A call that can't be taken off the disk must not get a new runner with every sample. */
  let retried: string[] = [];

  /** A program that another user has named in a file is never run. */
  function handlerOf(run: store.Run): string | undefined {
    const isOwn = fs.statSync(storePath(state)).uid === process.getuid?.();
    return (isOwn && run.handler) || handlerFrom(process.env);
  }

  function settle(run: store.Run): void {
    if (store.wasSecond(run, store.liveRuns(state))) store.removeRun(state, run);
    else if (run.stage === "stopping") store.moveRun(state, run, "stopped");
    else if (store.moveRun(state, run, "killed")) {
      warn(`the gateway with PID ${run.pid} was killed outright`);
      reportDeath(context, post.bundle, { reason: "gateway_killed", pid: run.pid, handler: handlerOf(run) });
    }
  }

  return ({ host, measured }) => {
    const abandoned = post.failOpen("the error handler", () => waitingCalls(state, ABANDONED_MS)) ?? [];
    for (const name of abandoned) if (!retried.includes(name)) startRunner(post.bundle, state, name);
    retried = abandoned;
    for (const run of post.runs()) if (store.isOpen(run) && !post.sampler.isRunning(run)) settle(run);
    const rule = post.rules().crashLoop;
    if (!crashLoop(post.runs(), Date.now(), toldAt, rule)) return;
    const loop = crashLoop(post.runs(), Date.now(), store.crashLoopToldAt(state), rule);
    const last = loop?.runs.at(-1);
    if (!loop || !last) return;
    toldAt = Date.now();
    post.failOpen("the crash-loop record", () => store.noteCrashLoopTold(state, toldAt));
    const outcome = rule.action === "report" ? "reported" : post.mode() === "on" ? "incident" : "observed";
    const orphans = measured.map(({ process }) => process);
    const account = crashLoopAccount(loop, rule.seconds, orphans);
    const incident = outcome === "incident" ? fileIncident(post, { ...account, host }) : undefined;
    warn(`crash-loop: ${account.summary}${incident ? ` See ${incident}` : ""}`);
    context.audit({ event: "crash-loop", outcome, restarts: loop.restarts, seconds: rule.seconds, incident });
    reportDeath(context, post.bundle, { reason: "crash_loop", pid: last.pid, handler: handlerOf(last) });
  };
}
