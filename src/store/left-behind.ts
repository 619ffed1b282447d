// The processes that outlived their commands. A browser or a server may overwrite its environment with a title, and
// its mark with it, so that only a watchdog which saw it start knows whose it is. This tells the others.

import fs from "node:fs";
import { listOf } from "../json/json.ts";
import type { ProcessIdentity } from "../system/identity.ts";
import { storePath } from "./folder.ts";
import { isCommandId } from "./mark.ts";
import { readRecord, writeRecord } from "./record.ts";

/** Only the topmost process of each tree is named. */
const MAX_TREES = 1000;

export type Remembered = ProcessIdentity & { commandId: string };

const fileOf = (state: string): string => storePath(state, "left-behind.json");

export function rememberLeftBehind(state: string, processes: Remembered[]): void {
  if (processes.length > 0) writeRecord(fileOf(state), { processes: processes.slice(0, MAX_TREES) });
  else fs.rmSync(fileOf(state), { force: true });
}

export const rememberedLeftBehind = (state: string): Remembered[] =>
  listOf(readRecord(fileOf(state))?.processes).filter(
    (each) => typeof each?.commandId === "string" && isCommandId(each.commandId),
  );
