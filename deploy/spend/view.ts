// The summary of spend as the terminal shows it.

import { createNamer } from "../../src/events/names.ts";
import { sourceName } from "../../src/events/source.ts";
import { cacheShareOf, type Spend } from "../../src/layers/spend/amounts.ts";
import { heaviest, OTHER_KEY, type SpendSummary } from "../../src/layers/spend/summary.ts";
import { costText, tokensText } from "../../src/layers/spend/wording.ts";
import { callerOf } from "../../src/openclaw/caller.ts";
import { jobIdOfSession } from "../../src/openclaw/jobs.ts";
import { dollars } from "../../src/util/dollars.ts";
import { count, withCommas } from "../../src/util/printable.ts";
import { block, paint } from "../terminal.ts";

const DAYS_SHOWN = 31;
const ROWS_SHOWN = 5;
const BAR_WIDTH = 24;
const MAX_NAME_CHARS = 44;
const HEADINGS = ["cost", "requests", "tokens", "cached"];

const shortened = (name: string): string =>
  name.length > MAX_NAME_CHARS ? `${name.slice(0, MAX_NAME_CHARS - 3).toWellFormed()}...` : name;

function cellsOf(spend: Spend): string[] {
  if (spend.requests === 0) return ["·", "", "", ""];
  const cached = `${Math.round(100 * cacheShareOf(spend))}%`;
  return [costText(spend), withCommas(spend.requests), tokensText(spend.tokens), cached];
}

/** From the first day with any spend. The bars are in dollars or, where nothing was billed, in tokens. */
function dayRows({ byDay, total, to }: SpendSummary): string[][] {
  const latest = Object.entries(byDay).slice(-DAYS_SHOWN);
  const days = latest.slice(latest.findIndex(([, spend]) => spend.requests > 0));
  const lengthOf = (spend: Spend): number => (total.usd > 0 ? spend.usd : spend.tokens);
  const most = Math.max(...days.map(([, spend]) => lengthOf(spend))) || 1;
  return days.map(([day, spend]) => {
    const bar = "▇".repeat(Math.ceil((BAR_WIDTH * lengthOf(spend)) / most));
    return [`${(day === to ? "today" : day).padEnd(10)}  ${bar}`, ...cellsOf(spend)];
  });
}

const rowsOf = (table: Partial<Record<string, Spend & { name?: string }>>): string[][] =>
  heaviest(table, ROWS_SHOWN).map(([key, spend]) => [shortened(spend.name ?? key), ...cellsOf(spend)]);

export const totalLine = ({ total }: SpendSummary): string =>
  `${costText(total)}, in ${count(total.requests, "request")} and ${tokensText(total.tokens)} tokens`;

function notesOn({ total, unreadableFiles }: SpendSummary): string[] {
  const { estimatedRequests, estimatedUsd, subscriptionUsd, unpricedRequests } = total;
  return [
    estimatedRequests > 0 &&
      `Estimated (~): ${count(estimatedRequests, "request")} and ${dollars(estimatedUsd)}, for which the provider's count is missing.`,
    subscriptionUsd > 0 && "By subscription: what the tokens would have cost. Nobody is billed for them.",
    unpricedRequests > 0 && `Unpriced: ${count(unpricedRequests, "request")} to models with no cost in openclaw.json.`,
    unreadableFiles.length > 0 && `Left out, since they are damaged: ${unreadableFiles.join(", ")}.`,
  ].flatMap((note) => (note ? paint("dim", note) : []));
}

/** A job's session is left out, since the job is listed. */
function sessionRows({ bySession, byJob }: SpendSummary, state: string): string[][] {
  const named = createNamer(state);
  const own = Object.entries(bySession).filter(([key]) => !byJob[jobIdOfSession(key) ?? ""]);
  return heaviest(Object.fromEntries(own), ROWS_SHOWN).map(([key, spend]) => {
    const name = key === OTHER_KEY ? key : sourceName(named(callerOf(undefined, key)));
    return [shortened(name ?? key), ...cellsOf(spend)];
  });
}

/** `isBrief` leaves out all but the days, the jobs and the models. */
export function spendPage(summary: SpendSummary, state: string, isBrief = false): string[] {
  const { byAgent, byJob, byModel, byTrigger } = summary;
  const tables: [string, string[][]][] = [
    ["Spend by day", dayRows(summary)],
    ["By trigger", isBrief ? [] : rowsOf(byTrigger)],
    ["By agent", isBrief || Object.keys(byAgent).length < 2 ? [] : rowsOf(byAgent)],
    ["Heaviest jobs", rowsOf(byJob)],
    ["Heaviest sessions", isBrief ? [] : sessionRows(summary, state)],
    ["Heaviest models", rowsOf(byModel)],
  ];
  // Every table gets the same widths, so that a column can be read from top to bottom.
  const rows = tables.flatMap(([, each]) => each);
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const headings = HEADINGS.map((heading, column) => heading.padStart(widthOf(column + 1)));
  const blocks = tables.flatMap(([title, each]) => block([title.padEnd(widthOf(0) + 2), ...headings], each));
  const notes = notesOn(summary);
  return [...blocks, ...(notes.length > 0 ? ["", ...notes] : [])];
}

export const spendInReport = (summary: SpendSummary, state: string): string[] =>
  summary.total.requests === 0
    ? []
    : ["", paint("bold", `Spent since ${summary.from}: ${totalLine(summary)}`), ...spendPage(summary, state, true)];
