import path from "node:path";
import { LRUCache } from "lru-cache";
import { userPath } from "../../src/openclaw/paths.ts";
import { agentIds, confinementOf, workspaceOf } from "../../src/openclaw/workspaces.ts";
import { privateOutput } from "../../src/store/output.ts";
import type { OutputStore } from "../../src/store/output-quota.ts";
import { newLedger } from "../../src/store/output-quota.ts";
import type { Context } from "./context.ts";

type StoreContext = Pick<Context, "state" | "settings" | "config" | "caller">;

/** An agent that is confined to its workspace or sandbox gets its logs here, below that folder. */
const READABLE_FOLDER = path.join(".openclaw", "artifacts");

/** By folder. A sandbox may have one for each session; a ledger that is dropped is rebuilt from its folder. */
const stores = new LRUCache<string, OutputStore>({ max: 100 });

function withLedger(store: OutputStore): OutputStore {
  const shared = { ...store, ledger: stores.get(store.folder)?.ledger ?? store.ledger };
  stores.set(store.folder, shared);
  return shared;
}

/** Every store that this process has asked for, one for each folder. */
export const knownStores = (): OutputStore[] => [...stores.values()];

/** The store in STATE. The text of cut streams goes here even if `caps.logs.folder` is set. */
export const privateStore = ({ state, settings }: Pick<Context, "state" | "settings">): OutputStore =>
  withLedger(privateOutput(state, settings().caps.logs));

/** The store for the caller's full logs, under the current settings. */
export function outputStore(context: StoreContext): OutputStore {
  const { state, caller } = context;
  const { folder, ...limits } = context.settings().caps.logs;
  const at = (moved: string, within?: string): OutputStore =>
    withLedger({ ...limits, folder: moved, within, isByTool: true, ledger: newLedger() });
  if (folder && (folder.startsWith("~") || path.isAbsolute(folder))) return at(userPath(folder, process.env));

  const setup = { state, config: context.config(), env: process.env };
  const confinement = confinementOf(setup, caller);
  if (confinement) {
    // A setting that begins with ".." leaves the confinement on purpose.
    const within = folder && path.normalize(folder).startsWith("..") ? undefined : confinement;
    return at(path.resolve(confinement, folder ?? READABLE_FOLDER), within);
  }
  // Output of an unknown agent must not go into another agent's workspace.
  const isAgentUnknown = !caller.agent && agentIds(setup.config).length > 1;
  return folder && !isAgentUnknown ? at(path.resolve(workspaceOf(setup, caller.agent), folder)) : privateStore(context);
}
