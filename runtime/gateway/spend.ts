// What only a gateway does for the spend layer: it stores its time zone, and has earlier spend imported.
import fs from "node:fs";
import path from "node:path";
import { configuredZone } from "../../src/layers/spend/days.ts";
import type { SpendLayer } from "../../src/layers/spend/layer.ts";
import { ledgerFolder } from "../../src/layers/spend/ledger.ts";
import { modeFromEnv } from "../../src/settings/environment.ts";
import { meterRecord } from "../../src/store/kinds.ts";
import { withoutMarks } from "../../src/store/mark.ts";
import { runDetached } from "../../src/system/detached.ts";
import { orNothing } from "../../src/util/errors.ts";
import type { Context } from "../context/context.ts";
import type { Runtime } from "./runtime.ts";

/** An import that is killed, as by a restart of the service, is tried at this many starts. */
const IMPORT_TRIES = 3;

/** Another process may have metered before any gateway did. Its first write followed its first reply within 2 s. */
function firstMeteredAt(state: string): number {
  const createdAt = orNothing(() => fs.statSync(ledgerFolder(state)).birthtimeMs);
  return createdAt ? createdAt - 2000 : Date.now();
}

export function startSpend(runtime: Runtime, context: Context, layer: SpendLayer): void {
  if (modeFromEnv(process.env) === "off") return;
  const upkeep = layer.start();
  const { state } = context;
  const { mode, importPast } = context.settings().spend;
  if (context.mode(mode) === "off") return;
  const stored = meterRecord.read(state);
  const timeZone = configuredZone(context.config()) ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
  const record = { ...stored, startedAt: stored?.startedAt ?? firstMeteredAt(state), timeZone };
  const { importedAt, importTries = 0 } = record;
  const hasPast = fs.existsSync(path.join(state, "agents"));
  const imports = importPast && hasPast && !importedAt && importTries < IMPORT_TRIES;
  meterRecord.write(state, { ...record, importTries: hasPast ? importTries + Number(imports) : IMPORT_TRIES });
  if (!imports) return;
  // The gateway's options for Node, such as a debugger's port or a preload, are not for this process.
  const { NODE_OPTIONS: _, ...env } = withoutMarks(process.env);
  const args = [path.join(runtime.folder, "spend_import.cjs"), state, runtime.app];
  runDetached(process.execPath, args, env)?.once("exit", () => upkeep.tick({ refreshes: true }));
}
