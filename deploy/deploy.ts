import fs from "node:fs";
import path from "node:path";
import { Command } from "commander";
import { printable } from "../src/printable.ts";
import { VERSION } from "../src/version.ts";
import { carryOut } from "./change.ts";
import { ENTRY_POINTS } from "./install/entries.ts";
import { findInstall, type Install } from "./install/find.ts";
import { planInstall } from "./install/inject.ts";
import { legacyWatchdogAdvice } from "./install/legacy.ts";
import { appDirOption, example, profileOption, restartCommand, type SiteOptions } from "./site.ts";
import { paint, say } from "./terminal.ts";

interface Options extends SiteOptions {
  dryRun?: boolean;
}

function adviceOn({ app }: Install, hadLegacy: boolean): (string | undefined)[] {
  const missing = ENTRY_POINTS.filter((name) => !fs.existsSync(path.join(app, name)));
  return [
    legacyWatchdogAdvice(hadLegacy),
    ...missing.map((name) => `This install has no ${name}, which services run. Deploy again after building it.`),
    fs.existsSync(path.join(app, ".git"))
      ? "This is a git checkout, which won't update while edited: uninstall first."
      : undefined,
  ];
}

async function deploy(options: Options): Promise<void> {
  const install = findInstall(options.appDir, process.env);
  const plan = planInstall(install, "deploy");
  say(paint("bold", printable(`OpenClaw ${install.version ?? "of unknown version"} in ${install.app}`)));
  const changes = await carryOut(plan, options.dryRun);
  const hadLegacy = plan.changes.some(({ verbs, object }) => `${verbs[0]} ${object}`.includes("earlier guard"));
  for (const advice of adviceOn(install, hadLegacy)) if (advice) say(paint("yellow", advice));

  if (changes === 0) say(`LLM Stream Guard ${VERSION} is already deployed and current. Nothing was changed.`);
  else if (options.dryRun) say("This was a dry run. Nothing was changed.");
  else {
    say(
      "",
      paint("green", `LLM Stream Guard ${VERSION} is deployed. It takes effect when the gateway restarts:`),
      `  ${restartCommand(options)}   ${paint("dim", "# or restart its container")}`,
      "  llm-stream-guard status",
    );
  }
}

export const deployCommand = new Command("deploy")
  .description("put the guard into an OpenClaw install, or refresh it")
  .addOption(appDirOption())
  .addOption(profileOption())
  .option("--dry-run", "say what would change, and change nothing")
  .addHelpText("after", example("llm-stream-guard deploy", "llm-stream-guard deploy --app-dir /app --dry-run"))
  .action(deploy);
