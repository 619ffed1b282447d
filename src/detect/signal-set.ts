import { wholeCharacters } from "./characters.ts";
import { createEscapeDecoder } from "./escapes.ts";
import { announcedLeash } from "./leash.ts";
import { deflateRatio } from "./ratio.ts";
import { Recall } from "./recall.ts";
import { Blank } from "./signals/blank.ts";
import { Cycle, LONGEST_UNIT_CHARS, SHORT_UNIT_CHARS } from "./signals/cycle.ts";
import { Echo } from "./signals/echo.ts";
import { Nesting } from "./signals/nesting.ts";
import { Noise } from "./signals/noise.ts";
import { Rut } from "./signals/rut.ts";
import { Salad } from "./signals/salad.ts";
import { Stale } from "./signals/stale.ts";
import { Template } from "./signals/template.ts";
import type { Channel, Signal, Verdict } from "./verdict.ts";
import { type Word, WordReader } from "./words.ts";

/** Text is judged in blocks of this many characters, so a verdict doesn't depend on how the stream was split. */
export const BLOCK_CHARS = 128;
/** Kept for a verdict's unit and ratio. */
const RECENT_BLOCKS = 32;
const SAMPLE_CHARS = 200;
const PASSAGE_CHARS = 32;
/** Healthy code seldom goes this many characters without a new passage. */
const STUCK_CHARS = 512;
/** A wrong cut costs most in a file that is being written. */
const TOOL_ARGS_LEASH = 2;

/** What came since the text's last passage was seen before, or the start of that. */
function sampleOf(text: string): string {
  const earlier = text.slice(0, -1).lastIndexOf(text.slice(-PASSAGE_CHARS));
  const start = earlier < 0 ? Math.max(0, text.length - SAMPLE_CHARS) : earlier + PASSAGE_CHARS;
  return wholeCharacters(text.slice(start, start + SAMPLE_CHARS));
}

/** Runs every signal over one channel. */
export class SignalSet {
  private readonly leash: number;
  private readonly decode: ((piece: string) => string) | undefined;
  private readonly reader: WordReader;
  private readonly recall = new Recall();
  private readonly blank = new Blank();
  private readonly cycle = new Cycle();
  private readonly nesting = new Nesting();
  private readonly noise = new Noise();
  private readonly salad = new Salad();
  private readonly rut = new Rut();
  private readonly echo = new Echo();
  private readonly stale = new Stale();
  private readonly template: Template;
  private readonly signals: readonly Signal[];
  private readonly recent: string[] = [];
  private offset = 0;
  private isCycling = false;

  /** `opening` is the start of the text, which may announce the repeats to come. */
  constructor(channel: Channel, leash: number, opening: string) {
    const isFile = channel === "tool-args";
    // The request and the announcement name the same count, so the two don't multiply.
    this.leash = Math.max(leash, Math.min(leash, 1) * announcedLeash(opening)) * (isFile ? TOOL_ARGS_LEASH : 1);
    this.decode = isFile ? createEscapeDecoder() : undefined;
    this.reader = new WordReader(isFile);
    this.template = new Template(channel === "thinking");
    this.signals = [
      this.cycle,
      this.blank,
      this.echo.budget,
      this.stale.budget,
      this.template.budget,
      this.rut.budget,
      this.nesting,
      this.noise.budget,
      this.salad.budget,
    ];
  }

  /** Takes the next BLOCK_CHARS characters. */
  read(raw: string): Verdict | undefined {
    const { recent, offset } = this;
    const block = this.decode ? this.decode(raw) : raw;
    this.blank.take(block, offset);
    this.nesting.take(block, offset);
    this.cycle.take(this.textBefore(), block, offset);
    this.isCycling = this.cycle.owns(this.leash);
    this.reader.read(block, offset, this);
    this.noise.take(block, offset, this.reader.layout);
    this.offset += raw.length;
    if (recent.push(block) > RECENT_BLOCKS) recent.shift();
    for (const signal of this.signals) {
      if (signal.level > signal.leash * this.leash) return this.verdictOf(signal);
    }
    return undefined;
  }

  take(word: Word): void {
    const { recall } = this;
    const { layout } = this.reader;
    recall.take(word);
    word.layout = layout.withLogs(word.layout, word.end, recall.distance);
    this.salad.take(word, layout);
    this.template.take(word, recall);
    this.rut.take(word, recall, layout);
    if (this.isCycling) return;
    this.echo.take(word, recall);
    this.stale.take(word, recall);
  }

  /** Where to look for the block's earlier copy. A long search is worth its time only once nothing is new. */
  private textBefore(): string {
    const { recent, cycle } = this;
    const isStuck = cycle.period === 0 && this.offset - this.recall.lastNewPassage > STUCK_CHARS;
    const wanted = isStuck ? LONGEST_UNIT_CHARS : Math.max(SHORT_UNIT_CHARS, cycle.period);
    let text = "";
    for (let index = recent.length - 1; index >= 0 && text.length < wanted; index--) text = recent[index] + text;
    return text;
  }

  private verdictOf({ name, onset }: Signal): Verdict {
    const text = this.recent.join("");
    return { signal: name, onset, unit: this.cycle.unitOf(text) ?? sampleOf(text), ratio: deflateRatio(text) };
  }
}
