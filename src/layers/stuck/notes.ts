// The gateway doesn't store the guard's notes, so they are stored here and put back into every later request. A
// message that changed once it was sent would miss the provider's prompt cache, and void signed thinking.
import { LRUCache } from "lru-cache";
import { stuckNotes } from "../../store/kinds.ts";
import type { ToolResult } from "../../turn/message.ts";
import type { Step } from "../../turn/steps.ts";
import type { CallerContext } from "../host.ts";
import { hashOf, keyOf } from "./fingerprint.ts";

/** Far more than one context holds. Where the gateway doesn't name its sessions, they all share this many. */
const NOTES_PER_SESSION = 200;
const CACHED_SESSIONS = 200;
/** A note is tied to the calls of this many steps, so that another conversation with the same ids doesn't get it. */
const HASHED_STEPS = 5;

type StoredNote = NonNullable<ReturnType<typeof stuckNotes.read>>["notes"][number];

/** The last result of the step `steps[at]`. Every provider takes a note at its end, in any order of messages. */
interface Anchor {
  result: ToolResult;
  steps: Step[];
  at: number;
}

/** Some providers give calls no ids, or the same ones again, so a place also says which use of its id it is. */
function anchorsByPlace(turns: Step[][]): Map<string, Anchor> {
  const uses = new Map<string, number>();
  const anchors = new Map<string, Anchor>();
  for (const steps of turns) {
    for (const [at, { calls }] of steps.entries()) {
      const { id = "", result } = calls.findLast((call) => call.result) ?? {};
      if (!result) continue;
      uses.set(id, (uses.get(id) ?? 0) + 1);
      anchors.set(`${id} ${uses.get(id)}`, { result, steps, at });
    }
  }
  return anchors;
}

function hashOfAnchor({ result, steps, at }: Anchor, stepCount: number): string {
  const calls = steps.slice(Math.max(0, at + 1 - stepCount), at + 1).flatMap((step) => step.calls);
  return hashOf(calls.map(({ name, args }) => keyOf(name, args)).join() + result.text);
}

/** `onFault` hears of a note that could not be written. It is then kept in memory. */
export function createNoteStore(onFault: (error: unknown) => void) {
  const cache = new LRUCache<string, { notes: StoredNote[]; changedAt?: number }>({ max: CACHED_SESSIONS });

  function load(state: string, session: string): StoredNote[] {
    const [cached, changedAt] = [cache.get(session), stuckNotes.changedAt(state, session)];
    if (cached && cached.changedAt === changedAt) return cached.notes;
    const notes = stuckNotes.read(state, session)?.notes ?? [];
    if (notes.length > 0) cache.set(session, { notes, changedAt });
    return notes;
  }

  function save(state: string, session: string, notes: StoredNote[]): void {
    try {
      stuckNotes.write(state, session, { notes });
    } catch (error) {
      onFault(error);
    }
    cache.set(session, { notes, changedAt: stuckNotes.changedAt(state, session) });
  }

  /** Puts the session's notes back, and a new one after the last result. Returns whether the request has changed. */
  return function addNotes({ state, caller }: CallerContext, turns: () => Step[][], text?: string): boolean {
    const session = caller.session ?? "unknown";
    const notes = load(state, session);
    if (notes.length === 0 && !text) return false;
    const anchors = anchorsByPlace(turns());

    const placed = new Map<ToolResult, string>();
    for (const note of notes) {
      const anchor = anchors.get(note.place);
      if (anchor && hashOfAnchor(anchor, note.steps) === note.hash) placed.set(anchor.result, note.text);
    }
    const [place, last] = (text && [...anchors].at(-1)) || [];
    // A request that is sent again after a restart keeps the note that it had.
    if (text && place && last && !placed.has(last.result)) {
      // Where the provider keeps the history, the request has only its last step.
      const steps = Math.min(HASHED_STEPS, last.at + 1);
      const note = { place, steps, hash: hashOfAnchor(last, steps), text };
      save(state, session, [...notes, note].slice(-NOTES_PER_SESSION));
      placed.set(last.result, text);
    }
    for (const [result, note] of placed) result.replace?.(`${result.text}\n\n${note}`);
    return placed.size > 0;
  };
}
