// OpenClaw's cron jobs, which 2026.9.6 calls automations.
import fs from "node:fs";
import path from "node:path";
import JSON5 from "json5";
import { type Json, listOf, tryParse } from "../json/json.ts";
import { orNothing } from "../util/errors.ts";

const MAX_NAME_CHARS = 80;

/** An isolated job's session is `agent:AGENT:cron:JOB`, and each of its runs adds `:run:ID`. */
export const jobIdOfSession = (session: string | undefined): string | undefined =>
  /^agent:[^:]+:cron:([^:]+)/.exec(session ?? "")?.[1];

/** The gateway begins a job's message with `[cron:ID NAME]`, whichever session it runs in. */
export function jobInPrompt(prompt: string): { id: string; name: string } | undefined {
  const [, id, name = ""] =
    /^(?:\[[^\]\n]{1,80}\] )?\[cron:([\w-]{1,64}) ([^\n]*?)\](?: |$)/m.exec(prompt.slice(0, 2000)) ?? [];
  return id === undefined ? undefined : { id, name: name.slice(0, MAX_NAME_CHARS) };
}

/** Runs a query on the gateway's shared database, read-only. Gives nothing where Node has no SQLite, or there is none. */
export function queryState(state: string, sql: string): Json[] | undefined {
  const file = path.join(state, "state", "openclaw.sqlite");
  if (!fs.existsSync(file)) return undefined;
  return orNothing(() => {
    const sqlite: Json = process.getBuiltinModule("node:sqlite");
    const database = new sqlite.DatabaseSync(file, { readOnly: true });
    try {
      return database.prepare(sql).all();
    } finally {
      database.close();
    }
  });
}

export interface CronJob {
  id: string;
  name: string;
  isEnabled: boolean;
  agent?: string;
}

/** By id. Gives nothing where the jobs can't be read. Before 2026.6 they are in cron/jobs.json. */
export function readJobs(state: string): Map<string, CronJob> | undefined {
  const file = (): string => fs.readFileSync(path.join(state, "cron", "jobs.json"), "utf8");
  const jobs =
    queryState(state, "SELECT job_id AS id, name, enabled, agent_id AS agentId FROM cron_jobs") ??
    orNothing(() => listOf((tryParse(file()) ?? JSON5.parse(file())).jobs));
  const jobOf = (job: Json): CronJob => ({
    id: String(job?.id),
    name: String(job?.name ?? job?.id).slice(0, MAX_NAME_CHARS),
    isEnabled: Boolean(job?.enabled ?? true),
    agent: typeof job?.agentId === "string" ? job.agentId : undefined,
  });
  return jobs && new Map(jobs.map(jobOf).map((job) => [job.id, job]));
}

/** Takes a job's id or the key of its session. It reads the disk, so it is not for the path of a request. */
export const jobName = (state: string, idOrSession: string): string | undefined =>
  readJobs(state)?.get(jobIdOfSession(idOrSession) ?? idOrSession)?.name;
