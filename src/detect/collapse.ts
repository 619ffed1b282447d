import { wholeCharacters } from "./characters.ts";
import { deflateRatio } from "./ratio.ts";
import { Sightings } from "./sightings.ts";
import { TEMPLATE_PACES } from "./signals/template.ts";
import { type Word, WordReader } from "./words.ts";

const MARKER = "\n[LLM Stream Guard removed repeated text here.]\n";
/** Text that comes only twice is no loop. */
const HEALTHY_SIGHTINGS = 2;
/** A second copy stays if it is no longer than this, which shows what repeated at little cost. */
const KEPT_COPY_CHARS = 200;
/** The shortest runs that go, in characters: of the same text, and of text whose numbers or order change. */
const SHORTEST_RUN = { passage: 200, wording: 1500 };
/** Tables and code change only their numbers too, so there a run must be far longer, or deflate this well. */
const LOOP_RATIO = 6;
/** A run is over once it has lost this many characters to text that is no repeat. */
const GAP_CHARS = 400;
/** A repeat is known only this many characters after it begins. */
const LAG_CHARS = 48;
/** 256 KB, which remembers more than the longest reply. */
const TABLE_BITS = 16;
const BREAK = /\n|[.!?] |[。！？]/g;

type View = keyof typeof SHORTEST_RUN;
type Stretch = [start: number, end: number];

/** Finds the stretches in which repeats outweigh other text. Each begins and ends with a repeat. */
function findRuns(text: string, view: View): Stretch[] {
  const sightings = new Sightings(TABLE_BITS);
  const shortest = SHORTEST_RUN[view];
  const runs: Stretch[] = [];
  let [start, end, lastEnd, level, peak, looped, paced] = [0, 0, 0, 0, 0, 0, 0];
  const isLoop = (): boolean =>
    view === "passage" || paced >= 2 * shortest || deflateRatio(text.slice(start, end)) > LOOP_RATIO;
  function close(): void {
    if (Math.min(peak, looped) >= shortest && isLoop()) runs.push([start, end]);
    level = peak = looped = paced = 0;
  }
  function take(word: Word): void {
    const sighting = sightings.add(word[view]);
    if (sighting > 1) {
      if (peak === 0) start = lastEnd;
      if (sighting > HEALTHY_SIGHTINGS) {
        if (looped === 0 && lastEnd - start <= KEPT_COPY_CHARS) start = lastEnd;
        looped += word.size;
        paced += word.size * (TEMPLATE_PACES[word.layout] as number);
      }
      level += word.size;
      if (level > peak) [peak, end] = [level, word.end];
    } else {
      level -= word.size;
      if (level <= 0 || level < peak - GAP_CHARS) close();
    }
    lastEnd = word.end;
  }
  new WordReader().read(text, 0, { take });
  close();
  return runs;
}

/** Moves back to the latest end of a sentence or line, if one is near, and in any case to a whole character. */
function breakBefore(text: string, position: number): number {
  const from = Math.max(0, position - LAG_CHARS);
  const last = [...text.slice(from, position + 2).matchAll(BREAK)].at(-1);
  if (last) return from + last.index + last[0].length;
  return /[\udc00-\udfff]/.test(text.charAt(position)) ? position - 1 : position;
}

function removeRuns(text: string, view: View): string {
  let kept = "";
  let from = 0;
  for (const [start, end] of findRuns(text, view)) {
    const cutAt = Math.max(from, breakBefore(text, start));
    const endsInPartOfCopy =
      text.length - end < LAG_CHARS && text.slice(start, end).includes(wholeCharacters(text.slice(end)));
    const resumeAt = endsInPartOfCopy ? text.length : breakBefore(text, end);
    if (resumeAt - cutAt <= MARKER.length) continue;
    kept += text.slice(from, cutAt) + MARKER;
    from = resumeAt;
  }
  return kept + text.slice(from);
}

/** A reply that looped, with a marker in place of all but the first copies. The same text always gives the same result. */
export const collapseRepeats = (text: string): string => removeRuns(removeRuns(text, "passage"), "wording");
