import { type CronJob, jobIdOfSession, readJobs } from "../openclaw/jobs.ts";
import { sessionTitles } from "../openclaw/session-titles.ts";
import { redact } from "../redact/redact.ts";
import type { WorkSource } from "./source.ts";

/** The main session is every direct chat by default, and nobody gives the others a title. */
const HAS_NO_TITLE = /^agent:[^:]+:(main$|hook:|openai|openresponses)/;

/**
 * Makes a function that adds to an event or a run the names that OpenClaw has for it now: its job's, or its chat's
 * title. It reads the disk once for each, so make a new one for each listing.
 */
export function createNamer(state: string): <T extends WorkSource>(source: T) => T {
  const readTitle = sessionTitles(state);
  const titles = new Map<string, string | undefined>();
  let jobs: Map<string, CronJob> | undefined;
  const redacted = (name: string | undefined): string | undefined => name && redact(name);

  return (source) => {
    const { session, job } = source;
    if (typeof session !== "string" || job !== undefined || HAS_NO_TITLE.test(session)) return source;
    const jobId = jobIdOfSession(session);
    if (jobId) {
      jobs ??= readJobs(state) ?? new Map();
      return { ...source, job: redacted(jobs.get(jobId)?.name) };
    }
    if (!titles.has(session)) titles.set(session, redacted(readTitle(session)));
    return { ...source, title: titles.get(session) };
  };
}
