import { Command } from "commander";
import { printable } from "../src/printable.ts";
import { settingsFile } from "../src/settings/file.ts";
import { storePath } from "../src/store/folder.ts";
import { type Change, carryOut, removal } from "./change.ts";
import { findInstall } from "./install/find.ts";
import { planInstall } from "./install/inject.ts";
import { isUnderSudo } from "./install/permission.ts";
import { appDirOption, example, profileOption, restartCommand, type SiteOptions, stateOf } from "./site.ts";
import { paint, say } from "./terminal.ts";
import { planWatchdogStop } from "./watchdog.ts";

interface Options extends SiteOptions {
  purge?: boolean;
}

const records = (state: string): Change[] => [
  ...removal(storePath(state), "the records"),
  ...removal(settingsFile(state), "the settings"),
];

async function uninstall(options: Options): Promise<void> {
  const state = stateOf(options);
  const install = findInstall(options.appDir, process.env);
  let changes = await carryOut(planInstall(install, "uninstall"));
  changes += await carryOut(planWatchdogStop(state));
  if (isUnderSudo(process.env)) {
    say("Under sudo only the install is touched. For the rest, run the same as the gateway's user, without sudo.");
  } else if (options.purge) {
    changes += await carryOut({ changes: records(state), carryOut: async (run) => run(records(state)) });
  } else if (records(state).length > 0) {
    say(printable(`Records and settings stay in ${state}. To remove them too: llm-stream-guard uninstall --purge`));
  }
  if (changes === 0) say("LLM Stream Guard is not deployed. Nothing was changed.");
  else
    say(paint("green", "LLM Stream Guard is removed."), `A running gateway keeps it until: ${restartCommand(options)}`);
}

export const uninstallCommand = new Command("uninstall")
  .description("remove all that deploy put in place")
  .addOption(appDirOption())
  .addOption(profileOption())
  .option("--purge", "remove the guard's records and settings too")
  .addHelpText("after", example("llm-stream-guard uninstall --purge"))
  .action(uninstall);
