// A loop often runs inside a code fence, or inside the <think> tags that some models write into their text.
// Left open, the one would swallow the notice and the next attempt as code, and the other would hide them.

const MARK = /^ {0,3}(`{3,}|~{3,})([^`\n]*)$|<(\/?)(think|thinking|thought)>/gm;
/** A longer line is no fence, and only its end could hold half a tag. */
const MAX_LINE_CHARS = 200;

export interface Markup {
  add(text: string): void;
  /** What closes all that is open. */
  closers(): string;
}

export function trackMarkup(): Markup {
  let fence = "";
  let tag = "";
  let unfinished = "";

  function scan(lines: string): void {
    for (const [, marks, label, slash, name] of lines.matchAll(MARK)) {
      if (name && slash && name === tag) tag = fence = "";
      else if (name && !slash && !fence) tag = name;
      else if (marks && !fence) fence = marks;
      else if (marks?.startsWith(fence) && !label?.trim()) fence = "";
    }
  }

  return {
    add(text) {
      const all = unfinished + text;
      const lineStart = all.lastIndexOf("\n") + 1;
      const isLong = all.length - lineStart > MAX_LINE_CHARS;
      scan(isLong ? all : all.slice(0, lineStart));
      unfinished = isLong ? `.${all.slice(-12)}` : all.slice(lineStart);
    },
    closers() {
      scan(unfinished);
      unfinished = "";
      return (fence && `\n${fence}`) + (tag && `\n</${tag}>`);
    },
  };
}
