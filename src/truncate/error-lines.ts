// Picks the few lines that are worth rescuing from what a cut leaves out.
import { characterEdge, NEWLINE } from "./bytes.ts";
import type { Grade } from "./error-words.ts";
import { GRADES, GRAVE_HINT, gradeOf, HINT, likenessOf } from "./error-words.ts";
import { afterOpenSecret, SECRET_REACH, safeEnd, safeStart } from "./secrets.ts";
import { onTerminal } from "./terminal.ts";

export interface ErrorLine {
  /** Counted from 1, in the whole output. */
  line: number;
  text: string;
}

/** The first few errors are causes, and the rest mostly their consequences. */
export const MAX_ERROR_LINES = 5;
const MAX_TEXT_BYTES = 200;
/** What is read on each side of a hit in a very long line. */
const CONTEXT_BYTES = 1024;
/**
 * Output with a hit on every line would be searched at a crawl. So a block gets a number of steps by its size, and what
 * is left of it is then searched for grave lines only. A step is about a microsecond.
 */
const STEPS = { aBlock: 500, aByte: 1 / 40, inAll: 500_000, toJudge: 8 };

export interface ErrorSearch {
  /** Searches `block`. `lineAt` gives the number of the line at a place in it. `earlier` precedes it. */
  search(block: Buffer, lineAt: (index: number) => number, earlier?: string): void;
  /** Takes a line that an earlier cut rescued. */
  offer(error: ErrorLine): void;
  /** The most telling first: the grades take turns, so that none hides another. */
  chosen(): ErrorLine[];
}

function lineAround(block: Buffer, hit: number): { from: number; stop: number } {
  const start = characterEdge(block, Math.max(0, hit - CONTEXT_BYTES), 1);
  const near = block.subarray(start, characterEdge(block, hit + CONTEXT_BYTES, -1));
  const newline = near.indexOf(NEWLINE, hit - start);
  return {
    from: start + near.lastIndexOf(NEWLINE, hit - start) + 1,
    stop: start + (newline < 0 ? near.length : newline),
  };
}

/** `before` precedes the line, and may hold the name of a secret whose value is in it. */
function excerpt(line: string, hit: number, before: string): string {
  const text = afterOpenSecret(line, before);
  const at = hit - (line.length - text.length);
  const rest = at > MAX_TEXT_BYTES * 0.6 ? safeEnd(text, Buffer.byteLength(text.slice(at - MAX_TEXT_BYTES / 4))) : text;
  return safeStart(rest.trim(), MAX_TEXT_BYTES).trimEnd();
}

export function createErrorSearch(): ErrorSearch {
  const found: Record<Grade, Map<string, ErrorLine>> = { fatal: new Map(), summary: new Map(), error: new Map() };
  let stepsInAll = 0;

  function judge(text: string, line: () => number, before: string, orElse?: { grade: Grade; at: number }): void {
    const { grade, at = 0 } = gradeOf(text) ?? orElse ?? {};
    if (!grade || found[grade].size >= MAX_ERROR_LINES) return;
    const kind = likenessOf(text.trim());
    const shown = found[grade].has(kind) ? "" : orElse ? text : excerpt(text, at, before);
    if (shown) found[grade].set(kind, { line: line(), text: shown });
  }

  function search(block: Buffer, lineAt: (index: number) => number, earlier = ""): void {
    const bytes = block.toString("latin1");
    const seen = new Set<string>();
    // The first line is always read, since a hint may begin with the newline before it.
    let hit = -1;
    for (const hint of [HINT, GRAVE_HINT]) {
      const hints = new RegExp(hint);
      const last = stepsInAll + STEPS.aBlock + block.length * STEPS.aByte;
      const isEnough = (): boolean =>
        hint === HINT ? found.error.size >= MAX_ERROR_LINES || stepsInAll > STEPS.inAll : stepsInAll > 2 * STEPS.inAll;
      while (stepsInAll++ < last && !isEnough()) {
        const place = hit + 1;
        const { from, stop } = lineAround(block, place);
        const rough = bytes.slice(from, stop).replace(/\b[a-f]*\d\w*/g, "");
        if (!seen.has(rough)) {
          seen.add(rough);
          stepsInAll += STEPS.toJudge;
          judge(
            onTerminal(block.subarray(from, stop)).text,
            () => lineAt(place),
            earlier + bytes.slice(Math.max(0, from - SECRET_REACH), from),
          );
        }
        hints.lastIndex = Math.max(stop, place);
        hit = hints.exec(bytes)?.index ?? -1;
        if (hit < 0) return;
      }
    }
  }

  return {
    search,
    offer: ({ line, text }) => judge(text, () => line, "", { grade: "error", at: 0 }),
    chosen: () =>
      GRADES.flatMap((grade) => [...found[grade].values()].map((error, turn) => ({ error, turn })))
        .sort((a, b) => a.turn - b.turn)
        .slice(0, MAX_ERROR_LINES)
        .map(({ error }) => error),
  };
}
