// Good reasons to do a thing again: time has passed, or something was changed. Both go by a call's shape.
import { isObject, type Json } from "../../json/json.ts";
import { type Move, valuesOf } from "./move.ts";

const SLEEPS =
  /\b(?:sleep|usleep|start-sleep) +(?:-\w+ )?["']?[\d$.]|\b(?:u?sleep|setTimeout|waitForTimeout) ?\(|\btimeout \/t\b/i;
/** In a tool's name, or an argument of one word. */
const WAITS = /(?:^|[^a-z])(?:poll|a?wait|watch|sleep|yield)(?![a-z])/i;
/** Among the first words of a command, or its flags. */
const WAITS_IN_COMMAND = /(?:^|[;&|] ?)(?:[\w./=-]+ ){0,4}(?:wait|watch)\b|\s--(?:wait|watch)\b/;
const WAITS_IN_NAME = /^(?:wait|sleep|delay)/i;
const NAMES_FILE = /^(?:file|(?:file_?)?path|file_?name)$/i;
const TIMED_OUT = /\btime(?:d )?out\b/i;
const UNFINISHED =
  /\b(?:still (?:running|working|\w+ing\b.{0,3}$)|in[ _-]progress|queued|not (?:yet )?ready|no (?:new output|output yet)|(?:status|state|phase)\W{1,6}(?:running|waiting|processing|building|starting))|(?<!\d )\bpending\b|\bpending checks?\b/im;
/** A field of JSON, which may itself be quoted in JSON. It is plain enough to count anywhere in a result. */
const UNFINISHED_FIELD =
  /"(?:status|state|phase)\\?": ?\\?"(?:running|waiting|processing|building|starting|queued|pending|in[ _-]progress)\\?"/i;
/** These are common words, so they count only as the gist of a short answer. */
const BUSY = /(?<!not )\b(?:running|waiting|processing|building|deploying|starting|creating|provisioning)\b/i;
const SHORT_CHARS = 100;
/** A status stands at the start or the end of a result. */
const EDGE_CHARS = 300;

const wordsOf = (name: string): string => name.replace(/([a-z])([A-Z])/g, "$1 $2");

const fieldsOf = (args: Json): [string, Json][] => (isObject(args) ? Object.entries(args) : []);

/** Lines that go into a file are not run. */
const isWriting = ({ args, key }: Move): boolean =>
  key.includes("\n") && fieldsOf(args).some(([name]) => NAMES_FILE.test(name));

const isUnfinished = (result: string): boolean =>
  UNFINISHED.test(result.slice(0, EDGE_CHARS)) ||
  UNFINISHED.test(result.slice(-EDGE_CHARS)) ||
  UNFINISHED_FIELD.test(result);

const asksToWait = (name: string, args: Json): boolean =>
  WAITS.test(wordsOf(name)) ||
  fieldsOf(args).some(([field, value]) => value && WAITS_IN_NAME.test(field)) ||
  valuesOf(args).some((value) => (/^\w+$/.test(value) ? WAITS : WAITS_IN_COMMAND).test(value));

/** Whether a call lets time pass, or finds that something is not yet over. */
export function isWait(move: Move): boolean {
  const { name, args, key, result, hasFailed } = move;
  if (name === undefined || isWriting(move)) return false;
  if (SLEEPS.test(key) || isUnfinished(result)) return true;
  // To poll a job that doesn't exist is no waiting.
  if (hasFailed) return TIMED_OUT.test(result.slice(0, EDGE_CHARS)) && asksToWait(name, args);
  return (result.length <= SHORT_CHARS && BUSY.test(result)) || asksToWait(name, args);
}

/** Whether a call looks like an edit: it went well, and it brought lines of text or got back less than it gave. */
export const isChange = ({ name, key, result, hasFailed }: Move): boolean =>
  name !== undefined && !hasFailed && (key.includes("\n") || result.length < key.length);
