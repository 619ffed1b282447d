// What /guard shows. Every line begins with the guard's own words, since OpenClaw reads directives at a line's start.
import { failingProviders, flawsOf } from "../../src/coverage/flaws.ts";
import { shortName } from "../../src/events/descriptor.ts";
import { type AuditEntry, goesToChat, sentenceOf, troubleOf } from "../../src/events/events.ts";
import { createNamer } from "../../src/events/names.ts";
import { latestEntries } from "../../src/events/read-audit.ts";
import { sourceName } from "../../src/events/source.ts";
import { addSpend, noSpend, type Spend } from "../../src/layers/spend/amounts.ts";
import { listPauses, type SpendContext } from "../../src/layers/spend/pauses.ts";
import { heaviest, readSpend, type SpendSummary } from "../../src/layers/spend/summary.ts";
import { costText } from "../../src/layers/spend/wording.ts";
import { callerOf } from "../../src/openclaw/caller.ts";
import { jobIdOfSession } from "../../src/openclaw/jobs.ts";
import { chatText, codeSpan } from "../../src/owner/chat-text.ts";
import { listRuns, progressOf } from "../../src/runs/runs.ts";
import { dollars } from "../../src/util/dollars.ts";
import { count, duration } from "../../src/util/printable.ts";
import type { Preload } from "../patches/patch.ts";
import { contextOf, coverageFactsOf, hostCommandOf } from "./health.ts";

/** These keep an answer near Discord's 2,000 characters. OpenClaw splits one that is longer. */
const SHOWN = { events: 5, sentenceChars: 250, runs: 15, spenders: 3 };
const EVENTS_READ = 200;
const TITLES_READ = 10;
const DAY_MS = 86_400_000;

const todayLine = ({ total, usualUsd }: SpendSummary): string =>
  `Today: ${costText(total)} in ${count(total.requests, "request")}` +
  (usualUsd === undefined ? ". What is usual is not known yet." : `, where ${dollars(usualUsd)} is usual.`);

/** Newest first. Events of one kind and source take one line, so that a busy job doesn't hide the rest. */
function eventLines(state: string, entries: AuditEntry[]): string[] {
  const named = createNamer(state);
  const groups = new Map<string, { entry: AuditEntry; times: number }>();
  for (const entry of entries.toReversed()) {
    const key = [entry.event, "outcome" in entry && entry.outcome, sourceName(entry)].join();
    const group = groups.get(key) ?? { entry, times: 0 };
    groups.set(key, { ...group, times: group.times + 1 });
  }
  const lines = [...groups.values()].slice(0, SHOWN.events).map(({ entry, times }) => {
    const whole = sentenceOf(named(entry));
    const sentence =
      whole.length > SHOWN.sentenceChars ? `${whole.slice(0, SHOWN.sentenceChars).toWellFormed()}...` : whole;
    const more = times > 1 ? ` And ${times - 1} like it before.` : "";
    const age = duration(Date.now() - Date.parse(entry.time));
    return `• ${age} ago, ${codeSpan(shortName(entry.id))}: ${chatText(sentence)}${more}`;
  });
  return lines.length > 0 ? ["Latest events:", ...lines] : ["No events yet."];
}

export async function overviewLines(guard: Preload): Promise<string[]> {
  const context = contextOf(guard);
  const { state } = context;
  const flaws = flawsOf(state, coverageFactsOf(guard));
  const concerns = [...listPauses(context).map(({ message }) => message), ...failingProviders(state), ...flaws];
  const running = listRuns(state).length;
  const entries = latestEntries(state, EVENTS_READ);
  const told = new Set(
    entries.filter((entry) => goesToChat(entry) && Date.now() - Date.parse(entry.time) < DAY_MS).map(troubleOf),
  );
  const calm =
    told.size > 0
      ? `it is working, and had ${count(told.size, "thing")} to tell you in the last 24 hours.`
      : "all is well.";
  return [
    `LLM Stream Guard ${guard.version}: ${concerns.length > 0 ? `${count(concerns.length, "thing")} to look at.` : calm}`,
    ...concerns.map((concern) => `• ${chatText(concern)}`),
    ...(flaws.length > 0 ? [`For what to do, run ${codeSpan(`${hostCommandOf(guard)} status`)} on the host.`] : []),
    "",
    todayLine(await readSpend(context)),
    running > 0 ? `${count(running, "run")} under way: \`/guard runs\`` : "Nothing is running.",
    "",
    ...eventLines(state, entries),
    "",
    "All commands: `/guard help`",
  ];
}

export function runLines(state: string): string[] {
  const runs = listRuns(state);
  const [oldest] = runs;
  if (!oldest) return ["Nothing is running."];
  const left = runs.length - SHOWN.runs;
  return [
    "Running now:",
    ...runs.slice(0, SHOWN.runs).map((run) => `• ${codeSpan(run.id)} ${chatText(`${run.name}: ${progressOf(run)}`)}`),
    ...(left > 0 ? [`And ${left} newer.`] : []),
    `To stop one, send its id, as in ${codeSpan(`/guard stop ${oldest.id}`)}.`,
  ];
}

/** Sessions with the same name, such as those of API clients, are added up. Only the heaviest have their titles read. */
function spendersOf(state: string, { bySession, byJob }: SpendSummary): Record<string, Spend> {
  const named = createNamer(state);
  const byName: Record<string, Spend> = Object.create(null);
  for (const [rank, [session, spend]] of heaviest(bySession, Number.POSITIVE_INFINITY).entries()) {
    const source = { ...callerOf(undefined, session), job: byJob[jobIdOfSession(session) ?? ""]?.name };
    const name = (source.agent && sourceName(rank < TITLES_READ ? named(source) : source)) || "other work";
    byName[name] = addSpend(byName[name] ?? noSpend(), spend);
  }
  return byName;
}

function tableLines(title: string, table: Record<string, Spend>): string[] {
  const rows = heaviest(table, SHOWN.spenders).map(
    ([name, spend]) => `• ${costText(spend)}: ${chatText(shortName(name))}`,
  );
  return rows.length > 0 ? ["", title, ...rows] : [];
}

export async function spendLines(context: SpendContext): Promise<string[]> {
  const today = await readSpend(context);
  const week = await readSpend(context, { since: new Date(Date.now() - 6 * DAY_MS) });
  return [
    todayLine(today),
    `Last 7 days: ${costText(week.total)}.`,
    ...tableLines("Today's heaviest work:", spendersOf(context.state, today)),
    ...tableLines("Today's heaviest models:", today.byModel),
  ];
}
