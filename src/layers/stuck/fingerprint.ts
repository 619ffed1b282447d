// A step in the form in which it is compared with earlier ones.
import { createHash } from "node:crypto";
import { isObject, type Json } from "../../json/json.ts";
import { outcomeOf, parseArguments } from "../../openclaw/tool-outcomes.ts";
import { anyOf } from "../../util/patterns.ts";

/** A tool call and what came of it. */
export interface RunCall {
  name?: string;
  /** An object, or its JSON text. */
  args?: unknown;
  /** Its text. Anything else is compared as JSON. */
  result?: unknown;
  isError?: boolean;
}

/** One reply of the model. Its text counts only where it made no call. */
export interface RunStep {
  text?: string;
  calls?: RunCall[];
  /** A result has an image. Images are not compared, so the step counts as new. */
  hasImage?: boolean;
  /** How long its calls took, where that is known. */
  seconds?: number;
}

export interface Fingerprint {
  /** Hashes of the calls, and of their results. `results` is missing where there is nothing to compare. */
  calls: string;
  results?: string;
  /** Its words, kept where a nearly equal step would be a repeat too: every call has failed, or it has only text. */
  words?: string;
  hasFailed: boolean;
  /** It lets time pass. */
  sleeps: boolean;
  /** It sleeps, or it finds a job still running. */
  waits: boolean;
  edits: boolean;
  /** A hash of each message that it has delivered. */
  sent: string[];
}

/** A call that takes this long is as good as a sleep. It is also when OpenClaw moves a command to the background. */
const WAIT_SECONDS = 10;
/** Two calls are nearly equal if they share this much of their pairs of words. */
const NEARLY_EQUAL = 0.7;
/** They are compared by this much of each end, which bounds the time and the memory. */
const COMPARED_CHARS = 2000;

/** Clock times and durations. Every other number may be progress: a page, a line, a count. */
const TIMES = anyOf(
  [
    /\b\d{4}[-/]\d\d[-/]\d\d[T _]\d[\d:.,+-]*/,
    /(?<![\w:.])\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?\b/,
    /(?<![\w.])(?:\d{1,9}(?:\.\d+)? ?(?:[nµm]?s|secs?|(?:milli)?seconds?|m|mins?|minutes?|h)(?![a-z]) ?)+/,
    /(?:[a-z]Ms|[a-z]At|_ms|_at|\btimestamp|\bduration|\belapsed)\\?"?: ?\d[\d.]*/,
  ],
  "g",
);
/** In a success an id may be the news, such as the job that was taken from a queue. In a failure it is not. */
const IDS = anyOf(
  [
    /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/,
    // A run of letters and digits, unless it is called a checksum, which stands for content.
    /(?<![a-z\d])(?=[a-z]{0,64}\d)(?=\d{0,64}[a-z])(?<!(?:sha\d*|md5|checksum)\W{1,3})(?:(?:0x)?[\da-f]{8,64}|[a-z\d]{16,64})\b/,
    /(?:\b(?:p?pid|node|id)|(?:request|trace|correlation)[ _-]?id)\W{1,4}\d[\w-]*/,
  ],
  "gi",
);

export const hashOf = (text: string): string => createHash("sha1").update(text).digest("base64");

/** The same for equal calls, in whatever order and form their arguments stand. */
export const keyOf = (name: string | undefined, args: Json): string =>
  name +
  JSON.stringify(parseArguments(args), (_, inner) =>
    isObject(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1))) : inner,
  );

function wordsOf(text: string): string {
  const ends = text.length > 2 * COMPARED_CHARS ? text.slice(0, COMPARED_CHARS) + text.slice(-COMPARED_CHARS) : text;
  return ends.match(/[\p{L}\p{N}_]+/gu)?.join(" ") ?? ends;
}

const pairsOf = (words: string[]): Set<string> =>
  new Set(words.length > 1 ? words.slice(1).map((word, at) => `${words[at]} ${word}`) : words);

function readCall({ name = "", args, result = "", isError }: RunCall) {
  const outcome = outcomeOf(name, args, typeof result === "string" ? result : JSON.stringify(result), isError === true);
  const timeless = outcome.text.replace(TIMES, "#");
  const text = outcome.hasFailed ? timeless.replace(IDS, "#") : timeless;
  return { ...outcome, text, key: keyOf(name, outcome.args) };
}

export function fingerprintOf(step: RunStep): Fingerprint {
  const calls = (step.calls ?? []).map(readCall).sort((a, b) => (a.key < b.key ? -1 : 1));
  const key = calls.map((call) => call.key).join() || (step.text ?? "").trim();
  const sleeps = calls.some((call) => call.sleeps) || (step.seconds ?? 0) >= WAIT_SECONDS;
  return {
    calls: hashOf(key),
    results: step.hasImage ? undefined : hashOf(calls.map(({ text }) => `${text}\0`).join("")),
    words: calls.every((call) => call.hasFailed) ? wordsOf(key) : undefined,
    hasFailed: calls.some((call) => call.hasFailed),
    sleeps,
    waits: sleeps || calls.some((call) => call.isRunning),
    edits: calls.some(({ effect }) => effect === "edit"),
    sent: calls.filter(({ effect }) => effect === "send").map((call) => hashOf(call.key)),
  };
}

export function areNearlyEqual(one: Fingerprint, other: Fingerprint): boolean {
  if (one.words === undefined || other.words === undefined) return false;
  const [a, b] = [pairsOf(one.words.split(" ")), pairsOf(other.words.split(" "))];
  let shared = 0;
  for (const pair of a) if (b.has(pair)) shared++;
  return shared >= NEARLY_EQUAL * (a.size + b.size - shared);
}
