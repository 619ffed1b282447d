// OpenClaw disables a one-shot job at its first failure, and a recurring one at its tenth in a row. So the jobs that a
// pause or a limit made fail are recorded, to be enabled again when it lifts.
import { type CronJob, readJobs } from "../../openclaw/jobs.ts";
import { failedJobs } from "../../store/kinds.ts";
import { listPauses, type Pause, type SpendContext } from "./pauses.ts";
import type { FailedJob } from "./records.ts";
import { jobIdOfSource } from "./sources.ts";

export const readFailedJobs = (state: string): FailedJob[] => failedJobs.values(state);

export const isStillStopped = ({ needsResume, source, agent }: FailedJob, pauses: Pause[]): boolean =>
  needsResume ||
  pauses.some((pause) => (pause.source ? pause.source === source : !pause.agent || pause.agent === agent));

/** A job in the main session has no run of its own. It wakes its agent's heartbeat, and fails with it. */
export const jobsOf = ({ source, agent }: FailedJob, jobs: CronJob[]): CronJob[] =>
  jobs.filter((job) =>
    source.startsWith("heartbeat:")
      ? job.isInMainSession && (job.agent ?? agent) === agent
      : job.id === jobIdOfSource(source),
  );

/** Whether the gateway, and not the owner, has disabled the job, and did so for a run that the guard refused. */
export function wasDisabledBy({ since, at }: FailedJob, job: CronJob): boolean {
  const { isEnabled, isOneShot, isAutoDisabled, failedRun } = job;
  const wasRefused = failedRun !== undefined && failedRun.startedAt <= at && failedRun.endedAt >= (since ?? at);
  return !isEnabled && (isOneShot || isAutoDisabled) && wasRefused;
}

export interface JobToEnable {
  id: string;
  name: string;
  /** False where the gateway's jobs can't be read, so that it may not be disabled at all. */
  isCertain: boolean;
}

/** A job that can't be looked up is named for this long after its failure. */
const UNCERTAIN_MS = 7 * 86_400_000;

/** The jobs that are still disabled, though what made them fail has lifted. */
export function jobsToEnable(context: SpendContext, now = Date.now()): JobToEnable[] {
  const failed = readFailedJobs(context.state);
  if (failed.length === 0) return [];
  const [pauses, jobs] = [listPauses(context, now), readJobs(context.state)];
  return failed
    .filter((record) => !isStillStopped(record, pauses))
    .flatMap((record): JobToEnable[] => {
      const id = jobIdOfSource(record.source);
      if (!jobs) return id && now - record.at < UNCERTAIN_MS ? [{ id, name: record.name || id, isCertain: false }] : [];
      const disabled = jobsOf(record, [...jobs.values()]).filter((job) => wasDisabledBy(record, job));
      return disabled.map((job) => ({ id: job.id, name: job.name, isCertain: true }));
    });
}
