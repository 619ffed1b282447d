// What the guard knows about one kind of event. The descriptors are in kinds/. Alerts, `/guard`, the metrics and the
// `events` and `report` commands read them, and know no event by name.
import type { Json } from "../json/json.ts";
import type { Settings } from "../settings/schema.ts";

export interface EventDescriptor<Event> {
  /** What happened, without a full stop. It may go to a chat, so pass all text from outside through `shortName`. */
  sentence(event: Event): string;
  /** Whether the event goes to the alert command and to the owner's chat. */
  tellsOwner?(event: Event): boolean;
  /** Keeps such an event from the chat, which gets only what needs a person. */
  skipsChat?(event: Event, isUnattended: boolean): boolean;
  /** One source's events with the same text are told in the chat once, and then counted. By default it is the outcome. */
  trouble?(event: Event & { id?: string }): string | undefined;
  /** Its sentence says whose work it is about, which need not be the work that set it off. */
  namesSource?(event: Event): boolean;
  /** What the owner can do about it. Where this gives nothing, that is to look at the event. */
  advice?(event: Event & { id?: string; run?: { id: string } }): OwnerAdvice | OwnerAdvice[] | undefined;
  counters?: CounterMetric[];
  /** The tables that it adds to the report, by their key in `report --json`. */
  tables?: Record<string, ReportTable>;
  /** Where the report counts it. */
  total?(event: Event): ReportTotal | undefined;
  /** The change to the settings that would have let the work pass. */
  passingSetting?(event: Event, settings: Settings): Json;
  /** What that change can't do. */
  passingCaveat?(event: Event): string | undefined;
  /** What `events ID` quotes: the end, or the middle, of the file that `field` names. */
  excerpt?: { field: string; title: string; isFromMiddle?: boolean };
}

/** Is worded as "To let it go on, send /guard allow 3fa85f64", or with the command for the host. */
export interface OwnerAdvice {
  to: string;
  /** The words after `/guard` or `llm-stream-guard`. Text from outside has no place in them. */
  command: string;
}

export interface CounterMetric {
  name: string;
  help: string;
  /** Fields of the event, each with all its values. The lists are closed, so that no entry can add a series. */
  labels?: Record<string, readonly string[]>;
  /** The field to add up. Without it, events are counted. */
  sums?: string;
}

/** A heading or a label, and its wording for what was only observed. */
export type Caption = [done: string, observed?: string];

export interface ReportTable {
  /** Tables with the same title are printed as one. */
  title: string;
  /** Whether `--json` has it twice, under `done` and `observed`, and not once at the top. */
  isSplitByMode?: boolean;
  /** The fields of each row. Without them a row is one count, and with `isSingleCount` the whole table is. */
  columns?: Record<string, Caption>;
  isSingleCount?: boolean;
  /** Printed before the name of each row. */
  label?: Caption;
  format?(amount: number): string;
  /** A line below the table, from the sum of its first column. */
  footer?(sum: number): string;
}

export interface ReportTotal {
  table: string;
  row?: string;
  column?: string;
  /** 1 unless given. */
  amount?: number;
  /** The column that it also counts towards in the tables by agent and by day. */
  summary?: "loops" | "stuck" | "keptOutBytes" | "contained" | "kills";
}

const MAX_NAME_CHARS = 160;
const FOLDERS = /(?<![\w.:/\\-])(?:~|[a-z]:|file:\/\/)?[/\\](?:[^\s/\\'"]+[/\\])+/gi;

/** Text from outside, fit for a chat: it is short, and of a path only the last name is left. */
export function shortName(text: unknown, fallback = "unknown"): string {
  const plain = String(text ?? fallback).replace(FOLDERS, "");
  return plain.length > MAX_NAME_CHARS ? `${plain.slice(0, MAX_NAME_CHARS).toWellFormed()}...` : plain;
}

export const modelOf = ({ model }: { model?: string }): string => shortName(model, "a model");

/** Throws for a value that only a later release knows. The entry then gets a general sentence, not one with a hole. */
export function wordsFor<Key extends string, Words>(key: Key, words: Record<Key, Words>): Words {
  if (!Object.hasOwn(words, key)) throw new Error(`no words for ${key}`);
  return words[key];
}

type Exceptions = { match: string }[];

/** Puts `exception` first, since the first match counts. The others are repeated, since a list replaces a list. */
export const withException = (exception: Json, others: Exceptions): Exceptions => [
  exception,
  ...others.filter(({ match }) => match.trim().toLowerCase() !== exception.match.toLowerCase()),
];

/** The change that makes a layer only observe one model, or all models where the event names none. */
export const observeModel = (model: string | undefined, { models }: { models: Exceptions }): Json =>
  model ? { models: withException({ match: model, mode: "observe" }, models) } : { mode: "observe" };
