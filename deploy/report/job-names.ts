import type { AuditEntry } from "../../src/events/events.ts";
import { type CronJob, jobIdOfSession, readJobs } from "../../src/openclaw/jobs.ts";

/** Makes a function that adds its job's name to an entry. Releases before 0.3.0 recorded only the session. */
export function jobNamer(state: string): (entry: AuditEntry) => AuditEntry {
  let jobs: Map<string, CronJob> | undefined;
  return (entry) => {
    const id = entry.job === undefined && jobIdOfSession(entry.session);
    if (!id) return entry;
    jobs ??= readJobs(state) ?? new Map();
    return { ...entry, job: jobs.get(id)?.name };
  };
}
