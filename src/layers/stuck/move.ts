// One call with its result, or one reply without calls, in the form in which they are compared.
import { isObject, type Json, tryParse } from "../../json/json.ts";
import { redactFields } from "../../redact/names.ts";
import { steadied, tellsOfFailure, withoutRemarks } from "./results.ts";
import type { RunCall } from "./step.ts";

/** Arguments that tell a person what a call is for. A model words them anew each time. */
const CAPTIONS = new Set(["description", "title", "explanation"]);

/** Likeness is judged by this much of a text's start and end. */
const COMPARED_CHARS = 2000;

export interface Move {
  /** Missing for a reply. */
  name?: string;
  args: Json;
  /** Equal for equal calls, in whatever order their arguments stand. */
  key: string;
  result: string;
  hasFailed: boolean;
  /** Both are worked out on first need. */
  steady?: string;
  pairs?: Set<string>;
}

function keyOf(value: Json): string {
  if (typeof value !== "object" || value === null) return String(value);
  let key = "";
  for (const name of Object.keys(value).sort()) key += `${name}\0${keyOf(value[name])}\0`;
  return key;
}

/** Beside a command these are captions. Elsewhere they may be the very thing that is made. */
function withoutCaptions(args: Json): Json {
  if (!isObject(args) || !("command" in args) || !Object.keys(args).some((name) => CAPTIONS.has(name))) return args;
  return Object.fromEntries(Object.entries(args).filter(([name]) => !CAPTIONS.has(name)));
}

export function moveOfCall({ name = "", args: given, result: answer = "", isError }: RunCall): Move {
  const args = withoutCaptions(typeof given === "string" ? (tryParse(given) ?? given) : (given ?? {}));
  const result = withoutRemarks(typeof answer === "string" ? answer : JSON.stringify(answer));
  const key = `${name}\0${keyOf(args)}`;
  return { name, args, key, result, hasFailed: isError || tellsOfFailure(result, key) };
}

export const moveOfReply = (text: string): Move => ({ args: text, key: text.trim(), result: "", hasFailed: false });

/** The values of the arguments, in the model's order. */
export const valuesOf = (args: Json): string[] =>
  typeof args === "object" && args !== null ? Object.values(args).flatMap(valuesOf) : [String(args)];

/** The names of the arguments are left out, so a value that only its name marks as a secret is hidden here. */
export const describe = ({ name, args }: Move): string =>
  [name ?? [], valuesOf(redactFields(args))].flat().join(" ").trim();

export function hasSameResult(a: Move, b: Move): boolean {
  if (a.result === b.result) return true;
  // Noise changes a length only a little.
  if (Math.abs(a.result.length - b.result.length) > 16 + a.result.length / 16) return false;
  a.steady ??= steadied(a.result, a.hasFailed);
  b.steady ??= steadied(b.result, b.hasFailed);
  return a.steady === b.steady;
}

function pairsOf(move: Move): Set<string> {
  if (move.pairs) return move.pairs;
  const text = valuesOf(move.args).join(" ");
  const ends = text.length > 2 * COMPARED_CHARS ? text.slice(0, COMPARED_CHARS) + text.slice(-COMPARED_CHARS) : text;
  const words: string[] = ends.match(/[\p{L}\p{N}_]+/gu) ?? [];
  move.pairs = new Set(words.map((word, index) => `${words[index - 1] ?? ""} ${word}`));
  return move.pairs;
}

/** The share of their pairs of words that two moves have in common. */
export function likeness(a: Move, b: Move): number {
  const [mine, theirs] = [pairsOf(a), pairsOf(b)];
  let both = 0;
  for (const pair of mine) if (theirs.has(pair)) both++;
  return both / (mine.size + theirs.size - both || 1);
}
