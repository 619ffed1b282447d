import { Sightings } from "./sightings.ts";
import { type Word, WordReader } from "./words.ts";

const MARKER = "[LLM Stream Guard removed repeated text here.]";
/** The first two copies stay. */
const KEPT_SIGHTINGS = 2;
/** The shortest runs that go, in characters: of the same text, and of text whose numbers or order change. */
const SHORTEST_RUN = { passage: 300, wording: 1500 };
/** A run is over once it has lost this many characters to text that is no repeat. */
const GAP_CHARS = 400;
/** A repeat is known only this many characters after it begins. */
const LAG_CHARS = 48;
const BREAK = /\n|[.!?] |[。！？]/g;

type Run = [start: number, end: number];

/** Finds the stretches in which repeats outweigh other text. Each begins and ends with a repeat. */
function findRuns(text: string, view: "passage" | "wording"): Run[] {
  const sightings = new Sightings(16);
  const runs: Run[] = [];
  let [start, end, lastEnd, level, peak] = [0, 0, 0, 0, 0];
  function close(): void {
    if (peak >= SHORTEST_RUN[view]) runs.push([start, end]);
    level = 0;
    peak = 0;
  }
  function take(word: Word): void {
    sightings.add(word[view], word.end);
    if (sightings.count > KEPT_SIGHTINGS) {
      if (peak === 0) start = lastEnd;
      level += word.size;
      if (level > peak) [peak, end] = [level, word.end];
    } else {
      level -= word.size;
      if (level <= 0 || level < peak - GAP_CHARS) close();
    }
    lastEnd = word.end;
  }
  // The added line break ends the last word.
  new WordReader().read(`${text}\n`, 0, { take });
  close();
  return runs;
}

/** Moves back to the latest end of a sentence or line, if one is near, and in any case to a whole character. */
function breakBefore(text: string, position: number): number {
  const from = Math.max(0, position - LAG_CHARS);
  const last = [...text.slice(from, position + 1).matchAll(BREAK)].at(-1);
  if (last) return from + last.index + last[0].length;
  return /[\udc00-\udfff]/.test(text.charAt(position)) ? position - 1 : position;
}

function removeRuns(text: string, view: "passage" | "wording"): string {
  let kept = "";
  let from = 0;
  for (const [start, end] of findRuns(text, view)) {
    const cutAt = Math.max(from, breakBefore(text, start));
    const resumeAt = end >= text.length ? end : breakBefore(text, end);
    if (resumeAt - cutAt <= MARKER.length + 2) continue;
    kept += `${text.slice(from, cutAt)}\n${MARKER}\n`;
    from = resumeAt;
  }
  return kept + text.slice(from);
}

/** A reply that looped, with a marker in place of all but the first copies. The same text always gives the same result. */
export const collapseRepeats = (text: string): string => removeRuns(removeRuns(text, "passage"), "wording");
