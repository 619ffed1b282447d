// A loop often runs inside a code fence, or inside the <think> tags that some models write into their text.
// Left open, the one would swallow the notice and the next attempt as code, and the other would hide them.
// Some models write tool calls into their text too, DeepSeek as DSML and Qwen as XML, and the gateway runs these.

const MARK =
  /^ {0,3}(`{3,}|~{3,})([^`\n]*)$|<(\/?)(?:(think|thinking|thought)>|(parameter)(?:=|(?<=\/parameter)>)|[|｜]+(DSML)[|｜]+\w+_calls?>)/gm;
const MAX_TAG_CHARS = 32;
/** A longer line is no fence, and only its end could hold half a tag. */
const MAX_LINE_CHARS = 200;

/** Where a text has got to. */
export interface MarkupState {
  /** What closes an open fence and tag. */
  closers: string;
  /** Whether it ends inside a tool call, and whether it has a whole one. */
  isInCall: boolean;
  hasCalled: boolean;
}

export interface Markup {
  add(text: string): void;
  end(): MarkupState;
}

export function trackMarkup(): Markup {
  let fence = "";
  let tag = "";
  let call = "";
  let hasCalled = false;
  let unfinished = "";

  function scan(lines: string): void {
    for (const [, marks, label, slash, name, xml, dsml] of lines.matchAll(MARK)) {
      if (call) {
        if (!slash || call !== (xml ?? dsml)) continue;
        // XML is run only where the reply has no other text, and a cut reply has its notice.
        hasCalled ||= call === dsml;
        call = "";
      } else if (!slash && (dsml || (xml && !fence))) call = dsml ?? xml ?? "";
      else if (name && slash && name === tag) tag = fence = "";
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
      unfinished = isLong ? `.${all.slice(-MAX_TAG_CHARS)}` : all.slice(lineStart);
    },
    end() {
      scan(unfinished);
      unfinished = "";
      return { closers: (fence && `\n${fence}`) + (tag && `\n</${tag}>`), isInCall: call !== "", hasCalled };
    },
  };
}
