// OpenClaw's cron jobs, which 2026.9.6 calls automations.
import fs from "node:fs";
import path from "node:path";
import JSON5 from "json5";
import { type Json, listOf, tryParse } from "../json/json.ts";
import { orNothing } from "../util/errors.ts";
import { queryDatabase, stateDatabase } from "./session-database.ts";

const MAX_NAME_CHARS = 80;

/** An isolated job's session is `agent:AGENT:cron:JOB`, and each of its runs adds `:run:ID`. */
export const jobIdOfSession = (session: string | undefined): string | undefined =>
  /^agent:[^:]+:cron:([^:]+)/.exec(session ?? "")?.[1];

/** The session that all the runs of a job share. */
export const sessionOfRun = (session: string): string => session.replace(/^(agent:[^:]+:cron:[^:]+):run:.*/, "$1");

/** A webhook's session is `hook:ID` or, where a mapping names it, such as `hook:gmail:ID`. Gives that name, or "". */
export function webhookOfSession(session: string | undefined): string | undefined {
  const [isWebhook, name = ""] = /^agent:[^:]+:hook:(?:([a-z][a-z_-]{0,39})(?::|$))?/i.exec(session ?? "") ?? [];
  return isWebhook && name;
}

/** The gateway begins a job's message with `[cron:ID NAME]`, whichever session it runs in. */
export function jobInPrompt(prompt: string): { id: string; name: string } | undefined {
  const [, id, name = ""] =
    /^(?:\[[^\]\n]{1,80}\] )?\[cron:([\w-]{1,64}) ([^\n]*?)\](?:\s|$)/.exec(prompt.slice(0, 2000)) ?? [];
  return id === undefined ? undefined : { id, name: name.slice(0, MAX_NAME_CHARS) };
}

export interface CronJob {
  id: string;
  name: string;
  agent?: string;
  isEnabled: boolean;
  isOneShot: boolean;
  isInMainSession: boolean;
  isRunning: boolean;
  /** The gateway has disabled it for failing too often. From 2026.9. */
  isAutoDisabled: boolean;
  /** Its last run, if that failed. */
  failedRun?: { startedAt: number; endedAt: number };
}

/** Takes a job as the gateway stores and lists it. */
export function cronJobOf(job: Json): CronJob {
  const { lastRunStatus, lastStatus, lastRunAtMs, lastDurationMs = 0, runningAtMs, autoDisabled } = job?.state ?? {};
  const hasFailed = (lastRunStatus ?? lastStatus) === "error";
  return {
    id: String(job?.id),
    name: String(job?.name ?? job?.id).slice(0, MAX_NAME_CHARS),
    agent: typeof job?.agentId === "string" ? job.agentId : undefined,
    isEnabled: job?.enabled !== false,
    isOneShot: job?.schedule?.kind === "at",
    isInMainSession: job?.sessionTarget === "main",
    isRunning: typeof runningAtMs === "number",
    isAutoDisabled: autoDisabled?.reason === "consecutive-failures",
    failedRun: hasFailed ? { startedAt: lastRunAtMs, endedAt: lastRunAtMs + lastDurationMs } : undefined,
  };
}

/** By id. Gives nothing where the jobs can't be read. Before 2026.6 they are in cron/jobs.json. */
export function readJobs(state: string): Map<string, CronJob> | undefined {
  const rows = queryDatabase(stateDatabase(state), "SELECT enabled, job_json, state_json FROM cron_jobs");
  const jobs =
    rows?.map((row) => ({
      ...tryParse(row.job_json),
      enabled: Boolean(row.enabled),
      state: tryParse(row.state_json),
    })) ?? orNothing(() => listOf(JSON5.parse(fs.readFileSync(path.join(state, "cron", "jobs.json"), "utf8")).jobs));
  return jobs && new Map(jobs.map(cronJobOf).map((job) => [job.id, job]));
}

/** Takes a job's id or the key of its session. It reads the disk, so it is not for the path of a request. */
export const jobName = (state: string, idOrSession: string): string | undefined =>
  readJobs(state)?.get(jobIdOfSession(idOrSession) ?? idOrSession)?.name;
