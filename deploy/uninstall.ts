import fs from "node:fs";
import path from "node:path";
import { Command } from "commander";
import { PLUGIN_ID } from "../src/openclaw/paths.ts";
import { findPlugin } from "../src/openclaw/plugin-place.ts";
import { findWorkspaces } from "../src/openclaw/workspaces.ts";
import { settingsFile } from "../src/settings/file.ts";
import { PRIVATE_FOLDER, storePath } from "../src/store/folder.ts";
import { incidentFiles } from "../src/store/incidents.ts";
import { count, printable } from "../src/util/printable.ts";
import { type Change, carryOut, type Plan, removal } from "./change.ts";
import { findInstalls, NoInstall } from "./install/find.ts";
import { planInstall } from "./install/inject.ts";
import { isUnderSudo } from "./install/permission.ts";
import { clearLock } from "./lock.ts";
import {
  appDirOption,
  example,
  type GatewayOptions,
  openclawCommand,
  profileOption,
  restartCommand,
  stateOf,
} from "./options.ts";
import { planPluginRemoval } from "./plugin/plugin.ts";
import { Refusal } from "./refusal.ts";
import { planSkillRemoval } from "./skill.ts";
import { planInState } from "./state-plan.ts";
import { paint, say } from "./terminal.ts";
import { planWatchdogStop } from "./watchdog.ts";

interface UninstallOptions extends GatewayOptions {
  purge?: boolean;
}

function records(state: string): Change[] {
  const files = findWorkspaces(state, process.env).flatMap(incidentFiles);
  const object = `${count(files.length, "incident")} from ${[...new Set(files.map(path.dirname))].join(" and ")}`;
  const incidents: Change = { verbs: ["remove", "Removed"], object, make: () => files.map((file) => fs.rmSync(file)) };
  return [...(files.length > 0 ? [incidents] : []), ...removal(storePath(state), "the records")];
}

/** The plugin may have guarded alone, with OpenClaw out of this command's sight. */
function planForInstall({ appDir, profile }: UninstallOptions, state: string, canDoWithout: boolean): Plan[] {
  try {
    // The service may have moved to another install since the deploy.
    return findInstalls(appDir, process.env, { state, profile }).map((install) => planInstall(install, "uninstall"));
  } catch (error) {
    if (!(error instanceof NoInstall && canDoWithout && appDir === undefined)) throw error;
    say("No OpenClaw install found, so none is restored. If one has the block, name it with --app-dir.");
    return [];
  }
}

async function uninstall(options: UninstallOptions): Promise<void> {
  const state = stateOf(options);
  const isSudo = isUnderSudo(process.env);
  const inState = planInState(state, () => (isSudo ? [] : [...planPluginRemoval(state), ...planSkillRemoval(state)]));
  let changes = 0;
  const plugin = findPlugin(state);
  const isPluginLeft = !isSudo && plugin.kind !== "extensions";
  const canDoWithout = inState.changes.length > 0 || isPluginLeft || (!isSudo && Boolean(options.purge));
  for (const plan of [...planForInstall(options, state, canDoWithout), inState]) changes += await carryOut(plan);

  if (isSudo) {
    say("Under sudo only the install is touched. For the rest, run the same as the gateway's user, without sudo.");
  } else {
    await clearLock(storePath(state), PRIVATE_FOLDER);
    changes += await carryOut(planWatchdogStop(state));
    const left = records(state);
    if (options.purge) changes += await carryOut({ changes: left, carryOut: async (run) => run(left) });
    else if (left.length > 0)
      say(printable(`The records stay in ${storePath(state)}. To remove them too, add --purge.`));
    if (fs.existsSync(settingsFile(state))) say(printable(`Your settings stay in ${settingsFile(state)}.`));
  }
  if (isPluginLeft) {
    throw new Refusal(
      printable(`The plugin in ${plugin.folder} is still there, since OpenClaw installed it.`),
      `Run: ${openclawCommand(options)} plugins uninstall ${PLUGIN_ID}`,
    );
  }
  if (changes === 0) say("LLM Stream Guard is not deployed. Nothing was changed.");
  else
    say(paint("green", "LLM Stream Guard is removed."), `A running gateway keeps it until: ${restartCommand(options)}`);
}

export const uninstallCommand = new Command("uninstall")
  .description("remove all that deploy put in place, and stop the watchdog")
  .addOption(appDirOption())
  .addOption(profileOption())
  .option("--purge", "remove the audit log, full logs and incidents too")
  .addHelpText("after", example("llm-stream-guard uninstall --purge"))
  .action(uninstall);
