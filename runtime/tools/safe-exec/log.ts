import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { findState } from "../../../src/openclaw/paths.ts";
import { PRIVATE_FOLDER } from "../../../src/store/folder.ts";
import type { Log } from "../../../src/store/output.ts";
import { openLog, privateOutput } from "../../../src/store/output.ts";
import type { OutputStore } from "../../../src/store/output-quota.ts";

export type FullLog = Omit<Log, "file">;

/** A stand-in for STATE in the temporary folder, where anyone could have put a link or a folder of that name. */
function temporaryState(): string | undefined {
  const user = process.getuid?.();
  const folder = path.resolve(os.tmpdir(), `llm-stream-guard-${user ?? "logs"}`);
  try {
    fs.mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
    const stat = fs.lstatSync(folder);
    return stat.isDirectory() && (user === undefined || (stat.uid === user && (stat.mode & 0o077) === 0))
      ? folder
      : undefined;
  } catch {
    return undefined;
  }
}

function begin(store: OutputStore, start: Buffer): Log {
  const log = openLog(store, "safe_exec");
  log.write(start);
  log.keep();
  return log;
}

/** A copy of this program that was taken out of its folder works too, with the default settings. */
function storeIn(state: string): OutputStore {
  const bundle = path.join(__dirname, "safe_exec_settings.cjs");
  if (!fs.existsSync(bundle)) return privateOutput(state);
  return (require(bundle) as typeof import("./configured-store.ts")).configuredStore(state);
}

/** The store that the settings name, unless there is no state folder: only a gateway should make one. */
function gatewayStore(): OutputStore | undefined {
  try {
    const state = findState(process.env);
    return fs.existsSync(state) ? storeIn(state) : undefined;
  } catch {
    // A container may run as a user who has no home.
    return undefined;
  }
}

const NOWHERE = { shortfall: "no folder can be written" };
const NO_LOG: FullLog = { write() {}, close() {}, discard() {}, keep: () => NOWHERE, seal: () => NOWHERE };

/** Opens the full log with the output so far: in the gateway's store if that works, and else in a temporary one. */
export function openFullLog(start: Buffer): FullLog {
  const store = gatewayStore();
  const usual = store && begin(store, start);
  if (usual?.keep().file) return usual;
  const spare = temporaryState();
  return spare ? begin(privateOutput(spare, store), start) : (usual ?? NO_LOG);
}
