import type { Signal } from "../verdict.ts";

/** Nothing but white space, in any mix. */
export class Blank implements Signal {
  readonly name = "blank";
  /** In characters: far more than the widest padded cell or a page of empty lines. */
  readonly leash = 1100;
  level = 0;
  onset = 0;

  take(block: string, offset: number): void {
    const filled = block.trimEnd().length;
    if (filled > 0) {
      this.level = 0;
      this.onset = offset + filled;
    }
    this.level += block.length - filled;
  }
}
