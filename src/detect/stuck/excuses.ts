// Good reasons to do a thing again: time has passed, or something was changed. Both go by a call's shape.
import { type Move, valuesOf } from "./move.ts";

const SLEEPS = /\b(?:sleep|usleep|start-sleep)[ (]+(?:-\w+ )?[\d$.]|\b(?:setTimeout|waitForTimeout)\(|\btimeout \/t\b/i;
/** In a tool's name, an argument of one word, or a command's first words and flags. */
const WAITS = /(?:^|[^a-z])(?:poll|a?wait|watch|sleep|yield)(?![a-z])/i;
const WAITS_IN_COMMAND = /^(?:[\w-]+ ){0,2}(?:wait|watch)\b|\s--(?:wait|watch)\b/;
const UNFINISHED =
  /\b(?:still (?:running|working|\w+ing\b.{0,3}$)|in[ _-]progress|queued|not (?:yet )?ready|no (?:new output|output yet)|(?:status|state|phase)\W{1,6}(?:running|waiting|processing|building|starting))|(?<!\d )\bpending\b|\bpending checks?\b/im;
/** These are common words, so they count only as the gist of a short answer. */
const BUSY = /(?<!not )\b(?:running|waiting|processing|building|deploying|starting|creating|provisioning)\b/i;
const SHORT_CHARS = 100;
/** A status stands at the start or the end of a result. */
const EDGE_CHARS = 300;

const wordsOf = (name: string): string => name.replace(/([a-z])([A-Z])/g, "$1 $2");

/** Whether a call lets time pass, or finds that something is not yet over. */
export function isWait({ name, args, key, result, hasFailed }: Move): boolean {
  if (name === undefined) return false;
  if (SLEEPS.test(key) || UNFINISHED.test(result.slice(0, EDGE_CHARS)) || UNFINISHED.test(result.slice(-EDGE_CHARS)))
    return true;
  // To poll a job that doesn't exist is no waiting.
  if (hasFailed) return false;
  if (WAITS.test(wordsOf(name)) || (result.length <= SHORT_CHARS && BUSY.test(result))) return true;
  return valuesOf(args).some((value) => (/^\w+$/.test(value) ? WAITS : WAITS_IN_COMMAND).test(value));
}

/** Whether a call looks like an edit: it went well, and it brought lines of text or got back less than it gave. */
export const isChange = ({ name, key, result, hasFailed }: Move): boolean =>
  name !== undefined && !hasFailed && (key.includes("\n") || result.length < key.length);
