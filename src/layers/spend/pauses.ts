// What stops requests: the owner's pause, a limit that is reached, and the pause of an unattended source. Each is one
// small record, which outlasts a restart.
import { boundReached, HOW_TO_RESUME, howToGoOn } from "../../events/kinds/spend.ts";
import { callerOf } from "../../openclaw/caller.ts";
import { entryOfAgent, type Settings, settingsFor } from "../../settings/schema.ts";
import type { SpendLimit } from "../../settings/spend.ts";
import { failedJobs, spendPauses } from "../../store/kinds.ts";
import { gentlest } from "../../util/mode.ts";
import { capitalized, printable } from "../../util/printable.ts";
import type { CallerContext } from "../host.ts";
import { gatewayCalendar, monthOf } from "./days.ts";

/** `settings` are those for all agents. */
export type SpendContext = Pick<CallerContext, "state" | "settings" | "config">;

export type PauseRecord = NonNullable<ReturnType<typeof spendPauses.read>>;

export interface Pause extends PauseRecord {
  kind: "owner" | "limit" | "source";
  /** What is stopped, why, and how to go on, in whole sentences that are safe for a chat or a terminal. */
  message: string;
}

export const ownerPauseId = (agent = "*"): string => `owner ${agent}`;
export const limitPauseId = (period: "day" | "month", day: string, agent = "*"): string =>
  `limit ${period === "day" ? day : monthOf(day)} ${agent}`;
export const sourcePauseId = (source: string, day: string): string => `source ${day} ${source}`;

/** By id. Those that were resumed or have run out are among them. */
export const readPauses = (state: string): Map<string, PauseRecord> =>
  new Map(spendPauses.values(state).map((each) => [each.id, each]));

/** Whether a source was paused on a day, and the owner did not resume it. */
export const runawayDays =
  (pauses: Map<string, PauseRecord>) =>
  (source: string, day: string): boolean => {
    const record = pauses.get(sourcePauseId(source, day));
    return record !== undefined && record.resumedAt === undefined;
  };

/** The limit for all agents together, or the one that counts `agent` alone. */
export const limitFor = (settings: Settings, period: "day" | "month", agent?: string): SpendLimit | undefined =>
  agent === undefined ? settings.spend[period] : entryOfAgent(settings, agent)?.spend?.[period];

export function isEnforced(settings: Settings, agent: string | undefined): boolean {
  const { mode, spend } = settingsFor(settings, agent);
  return gentlest(mode, spend.mode) === "on";
}

/** A pause ends with `resume`, with its day or month, and with a change of the setting that caused it. */
export function isInForce(record: PauseRecord, settings: Settings, today: string): boolean {
  const { id, bound, source, agent, setting } = record;
  if (record.resumedAt !== undefined || record.isObserved || !isEnforced(settings, agent)) return false;
  if (!bound) return true;
  if (source) {
    const { usd, requestsPerHour } = settingsFor(settings, agent).spend.unattended;
    return id === sourcePauseId(source, today) && setting === (bound.unit === "usd" ? usd : requestsPerHour);
  }
  const period = bound.period === "month" ? "month" : "day";
  return id === limitPauseId(period, today, agent) && setting === limitFor(settings, period, agent)?.[bound.unit];
}

const whoseRequests = (agent: string | undefined): string =>
  agent ? `requests of the agent ${agent}` : "all requests to the models";

/** Why requests are stopped and how to go on, to follow a colon. */
export const reasonOf = ({ bound, agent }: Pick<PauseRecord, "bound" | "agent">): string =>
  printable(
    bound
      ? `${boundReached(bound)}. ${howToGoOn(bound)}.`
      : `the owner has paused ${whoseRequests(agent)}. To go on, ${HOW_TO_RESUME}.`,
  );

/** The pauses that stop requests now, oldest first. */
export function listPauses({ state, settings, config }: SpendContext, now = Date.now()): Pause[] {
  const today = gatewayCalendar(state, config())(now);
  return [...readPauses(state).values()]
    .filter((record) => isInForce(record, settings(), today))
    .sort((a, b) => a.at - b.at)
    .map((record) => ({
      ...record,
      kind: record.source ? "source" : record.bound ? "limit" : "owner",
      message: capitalized(reasonOf(record)),
    }));
}

export interface PauseResult {
  /** False if it was refused, or there was nothing to do. */
  isDone: boolean;
  /** Whole sentences, one a line, that are safe for a chat or a terminal. */
  message: string;
}

const notAnAgent = (agent: string): PauseResult => ({
  isDone: false,
  message: `${printable(JSON.stringify(agent.slice(0, 80)))} is no agent's id.`,
});

/** Stops all requests, or one agent's, until `resume`. Throws if the store can't be written. */
export function pause(context: SpendContext, agentId?: string, now = Date.now()): PauseResult {
  const { agent } = callerOf(agentId, undefined);
  if (agentId !== undefined && !agent) return notAnAgent(agentId);
  if (!isEnforced(context.settings(), agent))
    return { isDone: false, message: 'Nothing is paused: a pause needs the settings mode and spend.mode to be "on".' };
  const id = ownerPauseId(agent);
  spendPauses.write(context.state, id, { id, agent, at: now });
  return { isDone: true, message: `Paused ${whoseRequests(agent)}. To go on, ${HOW_TO_RESUME}.` };
}

function resumedSentence({ bound, agent }: PauseRecord): string {
  if (!bound) return `Resumed ${whoseRequests(agent)}.`;
  if (bound.source) return `Resumed ${bound.source}. It is paused again if it uses as much once more.`;
  return `Granted the ${bound.period}'s limit${agent ? ` of the agent ${agent}` : ""} once more.`;
}

/** Lifts every pause, or one agent's, and grants each limit that was reached once more. Throws like `pause`. */
export function resume(context: SpendContext, agentId?: string, now = Date.now()): PauseResult {
  const { state } = context;
  const { agent } = callerOf(agentId, undefined);
  if (agentId !== undefined && !agent) return notAnAgent(agentId);
  const isMeant = (record: { agent?: string }): boolean => !agent || record.agent === agent;
  const inForce = new Set(listPauses(context, now).map(({ id }) => id));
  const lines: string[] = [];
  for (const record of readPauses(state).values()) {
    if (!isMeant(record) || (record.bound && !inForce.has(record.id))) continue;
    if (record.bound) spendPauses.write(state, record.id, { ...record, resumedAt: now });
    else spendPauses.remove(state, record.id);
    lines.push(resumedSentence(record));
  }
  for (const key of failedJobs.keys(state)) {
    const job = failedJobs.read(state, key);
    if (job?.needsResume && isMeant(job)) failedJobs.write(state, key, { ...job, needsResume: false });
  }
  const isDone = lines.length > 0;
  if (!isDone) lines.push(agent ? `Nothing is paused for the agent ${agent} alone.` : "Nothing is paused.");
  const left = listPauses(context, now).filter((each) => !each.agent);
  lines.push(...left.map((each) => `Still in force for all agents: ${reasonOf(each)}`));
  return { isDone, message: lines.map(printable).join("\n") };
}
