// Enables the cron jobs that a pause or a limit made fail, once it has lifted. Only a plugin is given the scheduler.

import fs from "node:fs";
import { isStillStopped, jobsOf, readFailedJobs, wasDisabledBy } from "../../src/layers/spend/failed-jobs.ts";
import { listPauses, type SpendContext } from "../../src/layers/spend/pauses.ts";
import { cronJobOf } from "../../src/openclaw/jobs.ts";
import { storePath } from "../../src/store/folder.ts";
import { failedJobs } from "../../src/store/kinds.ts";
import type { Preload } from "../patches/patch.ts";
import type { Scheduler } from "./api.ts";
import { repeatEvery } from "./repeat.ts";

const CHECK_MS = 5000;

/** A one-shot job whose time has passed, and whose last run failed, runs as soon as it is enabled. */
export async function enableJobs(context: SpendContext, scheduler: Scheduler): Promise<void> {
  const { state } = context;
  const pauses = listPauses(context);
  const lifted = readFailedJobs(state).filter((record) => !isStillStopped(record, pauses));
  if (lifted.length === 0) return;
  const all = (await scheduler.list({ includeDisabled: true })).map(cronJobOf);
  const errors: unknown[] = [];
  for (const record of lifted) {
    const jobs = jobsOf(record, all);
    // The gateway may be about to record the failure, and to disable the job.
    if (jobs.some((job) => job.isRunning)) continue;
    try {
      for (const job of jobs) if (wasDisabledBy(record, job)) await scheduler.update(job.id, { enabled: true });
      if (failedJobs.read(state, record.source)?.at === record.at) failedJobs.remove(state, record.source);
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length > 0) throw errors[0];
}

/** Returns the function that stops it. */
export function keepJobs(guard: () => Preload, getCron: () => Scheduler | undefined): () => void {
  async function check(): Promise<void> {
    const context = guard().layers()?.context;
    if (!context) return;
    const names = await fs.promises.readdir(storePath(context.state, "failed-jobs")).catch(() => []);
    const scheduler = names.length > 0 ? getCron() : undefined;
    if (scheduler) await enableJobs(context, scheduler);
  }
  return repeatEvery(CHECK_MS, check, (error) => guard().fault("enabling jobs after a pause", error));
}
