import fs from "node:fs";
import path from "node:path";
import { Command } from "commander";
import { auditFiles } from "../src/events/audit.ts";
import { PLUGIN_ID, pluginFolder } from "../src/openclaw/paths.ts";
import { findPlugin } from "../src/openclaw/plugin-place.ts";
import { findWorkspaces } from "../src/openclaw/workspaces.ts";
import { PRIVATE_FOLDER, storePath } from "../src/store/folder.ts";
import { incidentFiles } from "../src/store/incidents.ts";
import { privateOutput } from "../src/store/output.ts";
import { settingsFile } from "../src/store/settings.ts";
import { staysWithin } from "../src/system/files.ts";
import { count, printable } from "../src/util/printable.ts";
import { type Change, carryOut, DiskFull, type Plan, removal } from "./change.ts";
import { findInstalls, type Install, NoInstall } from "./install/find.ts";
import { planInstall, runtimeFolder } from "./install/inject.ts";
import { isUnderSudo } from "./install/permission.ts";
import { clearLock } from "./lock.ts";
import { appDirOption, example, type GatewayOptions, openclawCommand, profileOption, stateOf } from "./options.ts";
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

/** The plugin may have guarded alone, in which case there may be no install to find. */
function installsToRestore({ appDir, profile }: UninstallOptions, state: string, canDoWithout: boolean): Install[] {
  try {
    // The service may have moved to another install since the deploy.
    return findInstalls(appDir, process.env, { state, profile });
  } catch (error) {
    if (!(error instanceof NoInstall && canDoWithout && appDir === undefined)) throw error;
    say("No OpenClaw install found, so none is restored. If one has the block, name it with --app-dir.");
    return [];
  }
}

/** What the state folder holds that this uninstall removes anyway, and does not need in order to finish. */
function expendableIn(state: string, { purge }: UninstallOptions): string[] {
  const pluginCode = path.join(pluginFolder(state), "dist");
  // The plugin's folder may be a link to the owner's checkout.
  const isCopy = staysWithin(path.dirname(pluginFolder(state)), pluginCode);
  return [...(isCopy ? [pluginCode] : []), ...(purge ? [privateOutput(state).folder, ...auditFiles(state)] : [])];
}

/** Restoring a file takes a little space. On a full disk, `expendable` is removed first to free it. */
async function carryOutMakingRoom(plan: Plan, expendable: string[]): Promise<number> {
  try {
    return await carryOut(plan);
  } catch (error) {
    if (!(error instanceof DiskFull)) throw error;
    const changes = expendable.flatMap((file) => removal(file, "these files first, since the disk is full"));
    return (await carryOut({ changes, carryOut: async (run) => run(changes) })) + (await carryOut(plan));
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
  const installs = installsToRestore(options, state, canDoWithout);
  const plans = [...installs.map((install) => planInstall(install, "uninstall")), inState];
  // A block whose runtime is missing lets OpenClaw start unguarded, so the runtime may go before the block.
  const expendable = [
    ...installs.map(({ app }) => runtimeFolder(app)),
    ...(isSudo ? [] : expendableIn(state, options)),
  ];
  for (const plan of plans) changes += await carryOutMakingRoom(plan, expendable);

  if (isSudo) {
    say("Under sudo only the install is touched. For the rest, run the same as the gateway's user, without sudo.");
  } else {
    // With --purge the lock goes with its folder, and taking it would need space.
    if (!options.purge) await clearLock(storePath(state), PRIVATE_FOLDER);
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
  else if (isSudo) say(paint("green", "LLM Stream Guard is removed from the install."));
  else say(paint("green", "LLM Stream Guard is removed."), "In a running gateway it is now switched off.");
}

export const uninstallCommand = new Command("uninstall")
  .description("remove all that deploy put in place, and stop the watchdog")
  .addOption(appDirOption())
  .addOption(profileOption())
  .option("--purge", "remove the audit log, full logs and incidents too")
  .addHelpText("after", example("llm-stream-guard uninstall --purge"))
  .action(uninstall);
