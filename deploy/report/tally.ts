import type { AuditEntry, CapEvent } from "../../src/events/types.ts";
import { STOCK_COMMAND_BYTES } from "../../src/openclaw/exec.ts";

const INCIDENTS_SHOWN = 10;

/** Stands for an agent, a model or a tool that an entry doesn't name. */
export const UNKNOWN = "unknown";

/** Counts by name. Names come from outside, so it has no prototype for them to meet. */
type Table<Row> = Record<string, Row>;
const table = <Row>(): Table<Row> => Object.create(null);

export interface Day {
  loops: number;
  keptOutBytes: number;
  kills: number;
}

export interface AgentRow extends Day {
  stuck: number;
  contained: number;
}

export interface Deeds {
  /** `cut` counts replies, however many of their attempts looped. */
  loops: Table<{ cut: number; recovered: number }>;
  output: Table<{ keptOutBytes: number }>;
  kills: Table<number>;
  contained: Table<number>;
  crashLoops: number;
  /** By model. In observe, `warned` counts the runs that were found stuck. */
  stuck: Table<{ warned: number; ended: number }>;
  agents: Table<AgentRow>;
  days: Table<Day>;
}

export interface Tally {
  done: Deeds;
  /** What `observe` would have done. */
  observed: Deeds;
  /** Runaways that were reported and left running, by rule. */
  spared: Table<number>;
  /** Runs that repeated themselves only to wait, by model. */
  waiting: Table<number>;
  redlines: Table<number>;
  fatalErrors: Table<number>;
  faults: Table<number>;
  /** The latest, newest first. */
  incidents: { time: string; rule: string; program?: string; file: string }[];
}

const noDeeds = (): Deeds => ({
  loops: table(),
  output: table(),
  kills: table(),
  contained: table(),
  crashLoops: 0,
  stuck: table(),
  agents: table(),
  days: table(),
});

export const emptyTally = (): Tally => ({
  done: noDeeds(),
  observed: noDeeds(),
  spared: table(),
  waiting: table(),
  redlines: table(),
  fatalErrors: table(),
  faults: table(),
  incidents: [],
});

/** The local date, as 2026-01-31. */
export const dayOf = (time: Date): string =>
  new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);

function rowOf<Row>(rows: Table<Row>, name: string | undefined, empty: Row): Row {
  const key = name ?? UNKNOWN;
  rows[key] ??= empty;
  return rows[key];
}

function countIn(counts: Table<number>, name: string): void {
  counts[name] = (counts[name] ?? 0) + 1;
}

function savingOf({ tier, bytes, keptOutBytes }: CapEvent): number {
  const droppedAnyway = tier === "process" ? Math.max(0, bytes - STOCK_COMMAND_BYTES) : 0;
  return Math.max(0, keptOutBytes - droppedAnyway) || 0;
}

export function addEntry(tally: Tally, entry: AuditEntry): void {
  const deeds = "outcome" in entry && entry.outcome === "observed" ? tally.observed : tally.done;
  const day = (): Day => rowOf(deeds.days, dayOf(new Date(entry.time)), { loops: 0, keptOutBytes: 0, kills: 0 });
  const model = (name?: string): Deeds["loops"][string] => rowOf(deeds.loops, name, { cut: 0, recovered: 0 });
  const agent = (): AgentRow =>
    rowOf(deeds.agents, entry.agent, { loops: 0, stuck: 0, keptOutBytes: 0, contained: 0, kills: 0 });
  switch (entry.event) {
    case "loop":
      if (entry.attempt > 1) break;
      model(entry.model).cut++;
      day().loops++;
      agent().loops++;
      break;
    case "stuck":
      if (entry.outcome === "waiting") countIn(tally.waiting, entry.model ?? UNKNOWN);
      else {
        const isEnded = entry.outcome === "ended";
        rowOf(deeds.stuck, entry.model, { warned: 0, ended: 0 })[isEnded ? "ended" : "warned"]++;
        // A run is warned before it is ended.
        agent().stuck += Number(!isEnded);
      }
      break;
    case "recovered":
      model(entry.model).recovered++;
      break;
    case "cap":
      for (const row of [rowOf(deeds.output, entry.tool, { keptOutBytes: 0 }), day(), agent()])
        row.keptOutBytes += savingOf(entry);
      break;
    case "runaway":
      if (entry.outcome === "reported") countIn(tally.spared, entry.rule);
      else if (entry.outcome === "contained" || entry.action === "contain") {
        countIn(deeds.contained, entry.rule);
        agent().contained++;
      } else {
        countIn(deeds.kills, entry.rule);
        day().kills++;
        agent().kills++;
      }
      break;
    case "crash-loop":
      deeds.crashLoops++;
      break;
    case "redline":
      countIn(tally.redlines, entry.resource);
      break;
    case "fatal":
      countIn(tally.fatalErrors, entry.reason);
      break;
    case "fault":
      countIn(tally.faults, entry.part);
  }
  if ("incident" in entry && entry.incident) {
    const about = entry.event === "runaway" ? { rule: entry.rule, program: entry.program } : { rule: entry.event };
    const earlier = tally.incidents.slice(0, INCIDENTS_SHOWN - 1);
    tally.incidents = [{ time: entry.time, ...about, file: entry.incident }, ...earlier];
  }
}
