// Reads what the page shows. It writes nothing, and lets the event loop turn as it goes.
import { type CoverageFacts, layersByRoute, type RouteCoverage } from "../coverage/coverage.ts";
import { failingProviders, flawsOf, isWatchdogDown } from "../coverage/flaws.ts";
import { type AuditEntry, goesToChat, troubleOf } from "../events/events.ts";
import { type EventEvidence, evidenceOf } from "../events/evidence.ts";
import { createNamer } from "../events/names.ts";
import { readAuditBackwards } from "../events/read-audit.ts";
import { sourceName } from "../events/source.ts";
import { addDays, gatewayCalendar } from "../layers/spend/days.ts";
import { listPauses, type Pause, type SpendContext } from "../layers/spend/pauses.ts";
import { heaviest, readSpend, type SpendSummary } from "../layers/spend/summary.ts";
import { callerOf } from "../openclaw/caller.ts";
import { agentsOf } from "../openclaw/config.ts";
import { jobIdOfSession } from "../openclaw/jobs.ts";
import type { Variables } from "../redact/redact.ts";
import { listRuns, type NamedRun } from "../runs/runs.ts";
import { inSlices, type Work } from "../util/work.ts";
import type { PageView } from "./view.ts";

const DAY_MS = 86_400_000;
/** Bounds the time that a view takes, however long the audit log is. */
export const MAX_EVENTS_READ = 10_000;
export const HEAVIEST_SHOWN = 5;
const MAX_GROUPS = { view: 30, lastDay: 3 };

/** The gateway that the page is about. */
export interface PageSubject extends SpendContext, Pick<CoverageFacts, "app" | "gateways"> {
  variables(): Variables;
  /** The whole of a command of the guard, as in `/guard resume` for "resume". */
  commandFor(words: string): string;
}

/** Events that are the same trouble. They take one row, so that a busy job doesn't hide the rest. */
export interface EventGroup extends EventEvidence {
  latest: AuditEntry;
  times: number;
  firstTime: string;
  /** Whether it is of a kind that the owner gets a message about. */
  isNotable: boolean;
}

export interface EventList {
  /** The notable ones first, and then the newest. */
  groups: EventGroup[];
  /** All events that were read, also those of groups that are left out. */
  total: number;
  /** Set where older events of the period were not read. */
  reachesBackTo?: string;
}

export interface ViewFacts extends PageView {
  spend: SpendSummary;
  /** The heaviest sessions, by their keys. */
  sessionNames: Map<string, string | undefined>;
  events: EventList;
}

/** What is so now, for all agents. */
export interface PresentFacts {
  now: number;
  pauses: Pause[];
  /** One sentence each. */
  outages: string[];
  flaws: string[];
  runs: NamedRun[];
  routes: RouteCoverage[];
  today: SpendSummary;
  /** The notable events of the last 24 hours. */
  lastDay: EventList;
}

interface EventQuery {
  agent?: string;
  isInPeriod(time: number): boolean;
  isWanted?(entry: AuditEntry): boolean;
  maxGroups: number;
}

/** Each name and each excerpt reads the disk, so only the rows that are shown get them. */
function* addEvidence(groups: EventGroup[], { state, settings, variables }: PageSubject): Work<void> {
  const named = createNamer(state);
  for (const group of groups) {
    Object.assign(group, { latest: named(group.latest) }, evidenceOf(group.latest, settings(), variables()));
    yield;
  }
}

function* nameSessions(state: string, { bySession, byJob }: SpendSummary): Work<ViewFacts["sessionNames"]> {
  const named = createNamer(state);
  const names: ViewFacts["sessionNames"] = new Map();
  for (const [session] of heaviest(bySession, HEAVIEST_SHOWN)) {
    const job = byJob[jobIdOfSession(session) ?? ""]?.name;
    names.set(session, sourceName(named({ ...callerOf(undefined, session), job })));
    yield;
  }
  return names;
}

async function readEvents(subject: PageSubject, query: EventQuery): Promise<EventList> {
  const { agent, isInPeriod, isWanted = () => true, maxGroups } = query;
  const groups = new Map<string, EventGroup>();
  let [read, total] = [0, 0];
  let reachesBackTo: string | undefined;
  for await (const batch of readAuditBackwards(subject.state, agent && JSON.stringify(agent))) {
    const inPeriod = batch.filter(({ time }) => isInPeriod(Date.parse(time)));
    if (batch.length > 0 && inPeriod.length === 0) break;
    for (const entry of inPeriod.filter((each) => (!agent || each.agent === agent) && isWanted(each))) {
      const isNotable = goesToChat(entry);
      const key = `${isNotable} ${troubleOf(entry)}`;
      const group = groups.get(key) ?? { latest: entry, times: 0, firstTime: entry.time, isNotable };
      groups.set(key, Object.assign(group, { times: group.times + 1, firstTime: entry.time }));
      total++;
    }
    read += batch.length;
    if (read < MAX_EVENTS_READ) continue;
    if (inPeriod.length === batch.length) reachesBackTo = batch.at(-1)?.time;
    break;
  }
  const shown = [...groups.values()].sort((a, b) => Number(b.isNotable) - Number(a.isNotable)).slice(0, maxGroups);
  await inSlices(addEvidence(shown, subject));
  return { groups: shown, total, reachesBackTo };
}

/** The watchdog is a process of its own, so it can be missing on a route whose patch holds. */
function routesOf(state: string, coverage: CoverageFacts): RouteCoverage[] {
  const routes = layersByRoute(coverage);
  if (coverage.gateways.length > 0 && isWatchdogDown(state))
    for (const { layers } of routes) if (layers.watchdog !== "off") layers.watchdog = "unreached";
  return routes;
}

export async function readPresent(subject: PageSubject, now: number): Promise<PresentFacts> {
  const { state, app, gateways } = subject;
  const coverage = { config: subject.config(), app, settings: subject.settings(), gateways };
  const isInPeriod = (time: number): boolean => now - time < DAY_MS;
  return {
    now,
    today: await readSpend(subject, { now }),
    pauses: listPauses(subject, now),
    outages: failingProviders(state),
    lastDay: await readEvents(subject, { isInPeriod, isWanted: goesToChat, maxGroups: MAX_GROUPS.lastDay }),
    flaws: flawsOf(state, coverage),
    runs: listRuns(state),
    routes: routesOf(state, coverage),
  };
}

export async function readView(subject: PageSubject, view: PageView, now: number): Promise<ViewFacts> {
  const { days, agent } = view;
  const dayOf = gatewayCalendar(subject.state, subject.config());
  const from = addDays(dayOf(now), 1 - days);
  // Around a change to or from summer time, whole multiples of 24 hours can land on the wrong day.
  const nearly = now - (days - 1) * DAY_MS;
  const since = new Date(nearly + (Date.parse(from) - Date.parse(dayOf(nearly))) / 2);
  // Asking the calendar is slow, and only needed near the period's start.
  const isInPeriod = (time: number): boolean => time > since.getTime() || dayOf(time) >= from;
  const spend = await readSpend(subject, { since, agent, now });
  return {
    ...view,
    spend,
    sessionNames: await inSlices(nameSessions(subject.state, spend)),
    events: await readEvents(subject, { agent, isInPeriod, maxGroups: MAX_GROUPS.view }),
  };
}

/** The agents that the config or the views name, in alphabetical order. */
export function agentsIn(subject: PageSubject, views: ViewFacts[]): string[] {
  const names = [
    ...agentsOf(subject.config()).map((agent) => agent?.id),
    ...views.flatMap(({ agent, spend, events }) => [
      agent,
      ...Object.keys(spend.byAgent),
      ...events.groups.map(({ latest }) => latest.agent),
    ]),
  ];
  return [...new Set(names.flatMap((name) => callerOf(name, undefined).agent ?? []))].sort();
}
