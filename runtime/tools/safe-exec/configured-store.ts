// A bundle of its own beside safe_exec: merely compiling the settings' parser would add a tenth to every start.
import { readGatewayConfig } from "../../../src/openclaw/config.ts";
import { settingsFor } from "../../../src/settings/schema.ts";
import { readCaller } from "../../../src/store/commands.ts";
import { MARK_VARIABLE, parseMark } from "../../../src/store/mark.ts";
import type { OutputStore } from "../../../src/store/output-quota.ts";
import { loadSettings } from "../../../src/store/settings.ts";
import { outputStore } from "../../context/output-store.ts";

export function configuredStore(state: string): OutputStore {
  const mark = parseMark(process.env[MARK_VARIABLE]);
  const caller = mark ? readCaller(state, mark.commandId) : {};
  const settings = settingsFor(loadSettings(state).settings, caller.agent);
  return outputStore({ state, caller, settings: () => settings, config: () => readGatewayConfig(state, process.env) });
}
