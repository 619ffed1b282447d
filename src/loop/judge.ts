import { wholeCharacters } from "./characters.ts";
import { Drafts } from "./drafts.ts";
import { createEscapeDecoder } from "./escapes.ts";
import { announcedLeash } from "./leash.ts";
import { deflateRatio } from "./ratio.ts";
import { Sightings } from "./sightings.ts";
import { Blank } from "./signals/blank.ts";
import { Cycle } from "./signals/cycle.ts";
import { Echo } from "./signals/echo.ts";
import { Stale } from "./signals/stale.ts";
import { Template } from "./signals/template.ts";
import type { Channel, Verdict } from "./verdict.ts";
import { type Word, WordReader } from "./words.ts";

/** Text is judged in blocks of this many characters, so a verdict doesn't depend on how the stream was split. */
export const BLOCK_CHARS = 128;
/** Kept for a verdict's unit and ratio. */
const RECENT_BLOCKS = 32;
const UNIT_CHARS = 200;
/** A wrong cut costs most in a file that is being written. */
const TOOL_ARGS_LEASH = 2;

/** Runs every signal over one channel. */
export class Judge {
  private readonly leash: number;
  private readonly decode: ((piece: string) => string) | undefined;
  private readonly reader: WordReader;
  private readonly passages = new Sightings(14);
  private readonly drafts = new Drafts();
  private readonly blank = new Blank();
  private readonly cycle = new Cycle();
  private readonly echo = new Echo();
  private readonly stale = new Stale();
  private readonly template: Template;
  private readonly signals: readonly { signal: string; level: number; leash: number; onset: number }[];
  private readonly recent: string[] = [];
  private offset = 0;
  private isCycling = false;

  /** `opening` is the start of the text, which may announce the repeats to come. */
  constructor(channel: Channel, leash: number, opening: string) {
    const isFile = channel === "tool-args";
    this.leash = Math.max(leash, Math.min(leash, 1) * announcedLeash(opening)) * (isFile ? TOOL_ARGS_LEASH : 1);
    this.decode = isFile ? createEscapeDecoder() : undefined;
    this.reader = new WordReader(isFile);
    this.template = new Template(channel === "thinking");
    this.signals = [this.cycle, this.blank, this.echo, this.stale, this.template];
  }

  /** Takes the next BLOCK_CHARS characters. */
  read(raw: string): Verdict | undefined {
    const { recent, offset } = this;
    const block = this.decode ? this.decode(raw) : raw;
    this.blank.take(block, offset);
    this.cycle.take((recent.at(-2) ?? "") + (recent.at(-1) ?? ""), block, offset, this.reader.layout.isFenced);
    this.isCycling = this.cycle.owns(this.leash);
    this.reader.read(block, offset, this);
    this.offset += raw.length;
    if (recent.push(block) > RECENT_BLOCKS) recent.shift();
    for (const signal of this.signals) {
      if (signal.level > signal.leash * this.leash) return this.verdictOf(signal);
    }
    return undefined;
  }

  take(word: Word): void {
    const { passages } = this;
    passages.add(word.passage, word.end);
    const draft = this.drafts.at(word.end, passages.count);
    this.template.take(word, draft);
    if (this.isCycling) return;
    this.echo.take(word, passages);
    this.stale.take(word, passages.count / draft);
  }

  private verdictOf({ signal, onset }: { signal: string; onset: number }): Verdict {
    const text = this.recent.join("");
    const unit = wholeCharacters(text.slice(-(this.cycle.period || UNIT_CHARS)));
    return { signal, onset, unit, ratio: deflateRatio(text) };
  }
}
