// A model's stream in no known dialect. Its words have to be told from its envelope by their names and behaviour.
import type { Json } from "../json/json.ts";
import type { OnDelta } from "../turn/delta.ts";

/** Under these names a value is text even when it is the same as before, as in a flood of one token. */
const TEXT_KEY = /^(text|content|delta|token|response|output|completion|chunk)$/i;
const ENVELOPE_KEY = /(^|_)(id|at)$|[a-z](Id|At)$|type|event|status|role|time|signature|obfuscation|audio|image|b64/;
/** Stamps, hashes and encoded media: a recording of silence repeats, and is no loop. */
const NOT_WORDS = /^(?:[\da-fTZ:.+-]{16,}|[\w+/=-]{256,})$/;
const MAX_PATHS = 256;
const MAX_DEPTH = 8;

export function createUnknownReader(onDelta: OnDelta): (event: Json) => void {
  const previous = new Map<string, string>();

  function visit(value: Json, path: string, key: string, depth: number): void {
    if (typeof value === "object" && value !== null && depth < MAX_DEPTH) {
      for (const [name, inner] of Object.entries(value)) {
        visit(inner, `${path}.${name}`, Array.isArray(value) ? key : name, depth + 1);
      }
    }
    if (typeof value !== "string" || ENVELOPE_KEY.test(key) || NOT_WORDS.test(value)) return;
    const before = previous.get(path);
    if (before === undefined && previous.size >= MAX_PATHS) return;
    previous.set(path, value);
    // Some servers send the whole text so far in every frame, and again at the end.
    if (before && before.length > 32 && value.startsWith(before) && value !== before) {
      onDelta("text", value.slice(before.length));
    } else if (value !== before || (TEXT_KEY.test(key) && value.length <= 256)) onDelta("text", value);
  }

  return (event) => visit(event, "", "text", 0);
}
