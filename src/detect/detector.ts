import { Prefilter } from "./prefilter.ts";
import { DEFAULT_PRESET, PRESET_LEASHES, PRESETS, type Preset } from "./presets.ts";
import { createRatioDetector, RATIO_RULE, type RatioRule } from "./ratio.ts";
import { BLOCK_CHARS, SignalSet } from "./signal-set.ts";
import { CHANNELS, type Channel, type LoopDetector, type Verdict } from "./verdict.ts";

export interface DetectorOptions {
  /** `tool-args` takes fragments of JSON, and decodes their escapes. The default is `text`. */
  channel?: Channel;
  /** The default is `balanced`. */
  preset?: Preset;
  /** Multiplies how much repetition is tolerated. The default is 1, and the `ratio` preset ignores it. */
  leash?: number;
  /** Other numbers for the `ratio` preset. */
  ratio?: Partial<RatioRule>;
}

/** No loop is cut this early, so a shorter reply is only held. A count that is announced comes within it. */
const OPENING_CHARS = 4 * BLOCK_CHARS;

class SignalDetector implements LoopDetector {
  private readonly channel: Channel;
  private readonly leash: number;
  private held = "";
  private needed = OPENING_CHARS;
  private prefilter: Prefilter | undefined = new Prefilter();
  private signals: SignalSet | undefined;
  private verdict: Verdict | undefined;

  constructor(channel: Channel, leash: number) {
    this.channel = channel;
    this.leash = leash;
  }

  push(text: string): Verdict | undefined {
    if (this.verdict) return this.verdict;
    this.held += text;
    return this.held.length < this.needed ? undefined : this.judgeHeld();
  }

  private judgeHeld(): Verdict | undefined {
    const { held } = this;
    while (this.prefilter) {
      this.needed = this.prefilter.chars + BLOCK_CHARS;
      if (held.length < this.needed) return undefined;
      if (this.prefilter.flags(held, this.needed) && this.needed >= OPENING_CHARS) this.prefilter = undefined;
    }
    this.signals ??= new SignalSet(this.channel, this.leash, held.slice(0, OPENING_CHARS));
    this.needed = BLOCK_CHARS;
    let start = 0;
    for (; start + BLOCK_CHARS <= held.length && !this.verdict; start += BLOCK_CHARS) {
      this.verdict = this.signals.read(held.slice(start, start + BLOCK_CHARS));
    }
    this.held = this.verdict ? "" : held.slice(start);
    return this.verdict;
  }
}

function expectOneOf(name: string, value: string, choices: readonly string[]): void {
  if (!choices.includes(value)) {
    throw new TypeError(`Expected ${name} to be one of ${choices.join(", ")}, but got ${JSON.stringify(value)}.`);
  }
}

/** A detector for one channel of one stream. */
export function createLoopDetector(options: DetectorOptions = {}): LoopDetector {
  const { channel = "text", preset = DEFAULT_PRESET, leash = 1, ratio } = options;
  expectOneOf("channel", channel, CHANNELS);
  expectOneOf("preset", preset, PRESETS);
  if (typeof leash !== "number" || !(leash > 0)) {
    throw new TypeError(`Expected leash to be a number above 0, but got the ${typeof leash} ${String(leash)}.`);
  }
  if (preset === "ratio") return createRatioDetector({ ...RATIO_RULE, ...ratio });
  return new SignalDetector(channel, leash * PRESET_LEASHES[preset]);
}
