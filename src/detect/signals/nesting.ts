import type { Signal } from "../verdict.ts";

const [SPACE, TAB] = [0x20, 0x09];
/** Written code and data stay well to the left of this column. */
const DEEP_COLUMNS = 100;
const TAB_COLUMNS = 4;

/** Lines that are indented ever deeper and never come back: objects or tags that only open, whatever their names. */
export class Nesting implements Signal {
  readonly name = "nesting";
  /** The indents of some thirty steps further in, all past DEEP_COLUMNS. */
  readonly leash = 4000;
  level = 0;
  onset = 0;
  /** The present line's indent so far, or -1 once its text has begun. */
  private indent = 0;
  private lastIndent = 0;

  take(block: string, offset: number): void {
    for (let index = 0; index < block.length; index++) {
      if (this.indent < 0) {
        index = block.indexOf("\n", index);
        if (index < 0) return;
      }
      const code = block.charCodeAt(index);
      if (code === SPACE) this.indent++;
      else if (code === TAB) this.indent += TAB_COLUMNS;
      else if (code < SPACE) this.indent = 0;
      else this.beginText(offset + index);
    }
  }

  private beginText(at: number): void {
    const { indent, lastIndent } = this;
    if (indent <= DEEP_COLUMNS) {
      this.level = 0;
      if (indent < lastIndent || indent === 0) this.onset = at;
    } else if (indent > lastIndent) this.level += indent;
    this.lastIndent = indent;
    this.indent = -1;
  }
}
