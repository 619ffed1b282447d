import { LRUCache } from "lru-cache";
import { wholeCharacters } from "./characters.ts";
import { createLoopDetector } from "./detector.ts";
import { movesOn, NONSENSE_SIGNALS } from "./progress.ts";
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

/** A run's last characters show what the loop is made of, and this many words in a row where it is met first. */
const ENDING = { chars: 500, words: 4 };
/** What may stand between a loop and its notice: a part of a copy, and the ends of a fence and a tag. */
const TRAILER_CHARS = 160;
/** Every request brings the same replies again. */
const REMEMBERED_CHARS = 4_000_000;

type View = keyof typeof SHORTEST_RUN;

/** A stretch in which repeats outweigh other text. Its second copy begins at `start`, and what may go at `surplus`. */
interface RepeatRun {
  start: number;
  surplus: number;
  end: number;
}

interface Repeat {
  hash: number;
  from: number;
  isSurplus: boolean;
}

/** Rows that are only alike may stand right before a loop. It begins with the first words that it also ends with. */
function runOf(repeats: Repeat[], end: number): RepeatRun {
  const ending = new Set(repeats.flatMap(({ hash, from }) => (from >= end - ENDING.chars ? hash : [])));
  const beginsLoop = (_: Repeat, index: number): boolean =>
    repeats.slice(index, index + ENDING.words).every(({ hash }) => ending.has(hash));
  const own = repeats.slice(Math.max(0, repeats.findIndex(beginsLoop)));
  const start = own[0]?.from ?? end;
  const third = own.find(({ isSurplus }) => isSurplus)?.from ?? start;
  return { start, surplus: third - start <= KEPT_COPY_CHARS ? third : start, end };
}

/** A new paragraph after the repeats means that the writer had moved on. */
function endsInRun(text: string, end: number): boolean {
  const [before, after] = [text.slice(0, end), text.slice(end)].map((part) => part.replace(/\d+/g, "0"));
  const paragraph = /\n\s*\n(\s*[^\s`~<].*)/.exec(after ?? "")?.[1];
  return text.length - end <= TRAILER_CHARS && !(paragraph && !before?.includes(paragraph));
}

/** The run that `text` ends with. */
function lastRun(text: string, view: View): RepeatRun | undefined {
  const sightings = new Sightings(TABLE_BITS);
  const shortest = SHORTEST_RUN[view];
  let repeats: Repeat[] = [];
  let [end, lastEnd, level, peak, looped, paced] = [0, 0, 0, 0, 0, 0];
  function take(word: Word): void {
    const sighting = sightings.add(word[view]);
    if (sighting > 1) {
      const isSurplus = sighting > HEALTHY_SIGHTINGS;
      repeats.push({ hash: word[view], from: lastEnd, isSurplus });
      if (isSurplus) {
        looped += word.size;
        paced += word.size * (TEMPLATE_PACES[word.layout] as number);
      }
      level += word.size;
      if (level > peak) [peak, end] = [level, word.end];
    } else {
      level -= word.size;
      if (level <= 0 || level < peak - GAP_CHARS) [repeats, level, peak, looped, paced] = [[], 0, 0, 0, 0];
    }
    lastEnd = word.end;
  }
  new WordReader().read(text, 0, { take });
  if (Math.min(peak, looped) < shortest || !endsInRun(text, end)) return undefined;
  const run = runOf(repeats, end);
  const isLoop = view === "passage" || paced >= 2 * shortest || deflateRatio(text.slice(run.start, end)) > LOOP_RATIO;
  return isLoop ? run : undefined;
}

/** Only the detector knows where random symbols or words began, or a frame that it cut after a few copies. */
function detectedIn(text: string): RepeatRun | undefined {
  // The verdict may have come with white space that has since been trimmed.
  const { signal, onset = 0 } = createLoopDetector({ preset: "eager" }).push(text + text.slice(-TRAILER_CHARS)) ?? {};
  const isShortRun = signal === "template" && text.length - onset < 2 * SHORTEST_RUN.wording;
  const isLoop = signal === "noise" || signal === "salad" || isShortRun;
  const surplus = Math.min(onset + KEPT_COPY_CHARS, text.length);
  return isLoop ? { start: onset, surplus, end: text.length } : undefined;
}

/** A cut falls inside its loop, so repeats that ended earlier were healthy, and so is text before a quoted notice. */
function loopAtEnd(text: string): RepeatRun | undefined {
  const [exact, loose] = [lastRun(text, "passage"), lastRun(text, "wording")];
  return exact && !(loose && loose.start < exact.start - KEPT_COPY_CHARS) ? exact : (loose ?? detectedIn(text));
}

/** Moves back to the latest end of a sentence or line, if one is near, and in any case to a whole character. */
function breakBefore(text: string, position: number): number {
  const from = Math.max(0, position - LAG_CHARS);
  const last = [...text.slice(from, position + 2).matchAll(BREAK)].at(-1);
  if (last) return from + last.index + last[0].length;
  return /[\udc00-\udfff]/.test(text.charAt(position)) ? position - 1 : position;
}

function collapsed(text: string): string {
  const run = loopAtEnd(text);
  if (!run) return text;
  const { surplus, end } = run;
  const cutAt = breakBefore(text, surplus);
  const endsInPartOfCopy =
    text.length - end < LAG_CHARS && text.slice(surplus, end).includes(wholeCharacters(text.slice(end)));
  const resumeAt = endsInPartOfCopy ? text.length : breakBefore(text, end);
  return resumeAt - cutAt > MARKER.length ? text.slice(0, cutAt) + MARKER + text.slice(resumeAt) : text;
}

const remembered = new LRUCache<string, string>({
  maxSize: REMEMBERED_CHARS,
  sizeCalculation: (short, text) => short.length + text.length + 1,
  memoMethod: collapsed,
});

/** A reply that was cut, with a marker in place of all but the first copies of its loop. The same text always gives the same result. */
export const collapseRepeats = (text: string): string => remembered.memo(text);

/** Whether a reply that was cut ends in repetition that may be healthy, since each round has something new. */
export function endsInProgress(text: string): boolean {
  const { signal = "" } = createLoopDetector({ preset: "eager" }).push(text + text.slice(-TRAILER_CHARS)) ?? {};
  return !NONSENSE_SIGNALS.includes(signal) && movesOn(text);
}

/** What a reply that was cut had said when it began to repeat itself. */
export function beforeLoop(text: string): string {
  const run = loopAtEnd(text);
  return run ? text.slice(0, breakBefore(text, run.start)) : text;
}
