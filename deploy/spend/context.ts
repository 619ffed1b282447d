import path from "node:path";
import type { SpendContext } from "../../src/layers/spend/pauses.ts";
import { readGatewayConfig } from "../../src/openclaw/config.ts";
import { agentIds } from "../../src/openclaw/workspaces.ts";
import { loadSettings } from "../../src/store/settings.ts";
import { namesIn } from "../../src/system/files.ts";
import { printable } from "../../src/util/printable.ts";
import { Refusal } from "../refusal.ts";

/** The files are read once, since a command is soon over. */
export function spendContextOf(state: string): SpendContext {
  const [{ settings }, config] = [loadSettings(state), readGatewayConfig(state, process.env)];
  return { state, settings: () => settings, config: () => config };
}

/** A pause for a misspelled agent would stop nothing. */
export function requireAgent({ state, config }: SpendContext, agent: string): void {
  const known = new Set([...agentIds(config()), ...namesIn(path.join(state, "agents"))]);
  if (known.has(agent.toLowerCase())) return;
  throw new Refusal(printable(`This gateway has no agent ${agent}.`), printable(`It has: ${[...known].join(", ")}`));
}
