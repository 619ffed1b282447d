import type { Signal } from "./verdict.ts";

/** Draft, revision and final answer are three sightings. */
export const HEALTHY_SIGHTINGS = 3;
/** A new word makes up for this many repeated characters: a report may say the same paragraph of each name. */
export const NEW_WORD_CHARS = 600;
/** And a new number, for this many. */
export const NEW_NUMBER_CHARS = 128;

/** Repeated text fills a budget, and other text drains it. Signals hold one, as six subclasses would be slow to call. */
export class Budget implements Signal {
  readonly name: string;
  readonly leash: number;
  level = 0;
  onset = 0;

  constructor(name: string, leash: number) {
    this.name = name;
    this.leash = leash;
  }

  drain(amount: number): void {
    this.level = this.level > amount ? this.level - amount : 0;
  }

  /** Drains for new text that ends at `end`. If that leaves nothing, no loop began before it. */
  renew(amount: number, end: number): void {
    this.drain(amount);
    if (this.level === 0) this.onset = end;
  }
}
