import path from "node:path";
import { findWorkspace } from "../../src/openclaw/config.ts";
import { userPath } from "../../src/openclaw/paths.ts";
import { privateOutput } from "../../src/store/output.ts";
import type { Ledger, OutputStore } from "../../src/store/output-quota.ts";
import { newLedger } from "../../src/store/output-quota.ts";
import type { Context } from "./context.ts";

type StoreContext = Pick<Context, "state" | "settings">;

const ledgers = new Map<string, Ledger>();

function withLedger(store: OutputStore): OutputStore {
  if (!ledgers.has(store.folder)) ledgers.set(store.folder, store.ledger);
  return { ...store, ledger: ledgers.get(store.folder) as Ledger };
}

/** Where the text of cut streams goes, also when the logs are moved. */
export const privateStore = ({ state, settings }: StoreContext): OutputStore =>
  withLedger(privateOutput(state, settings().caps.logs));

/** Where the settings now put tools' full logs. */
export function outputStore(context: StoreContext): OutputStore {
  const { folder, ...limits } = context.settings().caps.logs;
  if (!folder) return privateStore(context);
  const moved = folder.startsWith("~")
    ? userPath(folder, process.env)
    : path.resolve(findWorkspace(context.state, process.env), folder);
  return withLedger({ ...limits, folder: moved, isByTool: true, ledger: newLedger() });
}
