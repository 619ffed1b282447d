import { isUtf8 } from "node:buffer";
import path from "node:path";
import { ENTRY_POINTS } from "../../src/openclaw/entry.ts";
import { readIfThere } from "../../src/system/files.ts";
import { shellWord } from "../../src/util/printable.ts";
import { Refusal } from "../refusal.ts";
import { EntryError, findBlocks, withBlock, withoutBlock } from "./block.ts";
import type { Install } from "./find.ts";

export interface EntryPoint {
  name: string;
  file: string;
  text: string;
  /** `legacy`: it has the block of the earlier, Python-based guard. */
  state: "current" | "outdated" | "legacy" | "unguarded";
  /** What it should become. */
  wanted: string;
}

function readEntry(name: string, file: string, bytes: Buffer, goal: "guarded" | "stock"): EntryPoint {
  if (!isUtf8(bytes)) throw new EntryError("is not UTF-8 text");
  const text = bytes.toString();
  const blocks = findBlocks(text);
  const wanted = goal === "guarded" ? withBlock(text, name) : withoutBlock(text);
  const freshness = text === wanted ? "current" : "outdated";
  const guarded = blocks.every(({ isVersioned }) => isVersioned) ? freshness : "legacy";
  return { name, file, text, wanted, state: blocks.length === 0 ? "unguarded" : guarded };
}

/** One entry point, if the install has it. A checkout that is not built yet has only the first. */
export function entryOf({ app, version }: Install, name: string, goal: "guarded" | "stock"): EntryPoint | undefined {
  const file = path.join(app, name);
  const bytes = readIfThere(file);
  try {
    return bytes && readEntry(name, file, bytes, goal);
  } catch (error) {
    if (!(error instanceof EntryError)) throw error;
    const byHand = error.message.includes("LLM_STREAM_GUARD")
      ? "Delete that block's lines by hand"
      : `Mend it (node --check ${shellWord(file)})`;
    throw new Refusal(
      `${file} ${error.message}.`,
      `${byHand} or reinstall OpenClaw (npm install -g ${shellWord(`openclaw@${version ?? "latest"}`)}), then run: llm-stream-guard ${goal === "guarded" ? "deploy" : "uninstall"}`,
    );
  }
}

export const entriesOf = (install: Install, goal: "guarded" | "stock"): EntryPoint[] =>
  ENTRY_POINTS.flatMap((name) => entryOf(install, name, goal) ?? []);
