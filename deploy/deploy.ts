import fs from "node:fs";
import path from "node:path";
import { Command } from "commander";
import { ENTRY_POINTS } from "../src/openclaw/entry.ts";
import { PLUGIN_ID } from "../src/openclaw/paths.ts";
import { isPluginDisabled, lacksAllowList, obstacleInConfig } from "../src/openclaw/plugin.ts";
import { findPlugin } from "../src/openclaw/plugin-place.ts";
import { loadSettings } from "../src/store/settings.ts";
import { printable } from "../src/util/printable.ts";
import { VERSION } from "../src/util/version.ts";
import { stateOfCopy } from "./bundle.ts";
import { carryOut, type Plan } from "./change.ts";
import { findInstalls, type Install, NoInstall, remarksOnOthers } from "./install/find.ts";
import { planInstall } from "./install/inject.ts";
import { hasLegacyGuard, legacyWatchdogAdvice } from "./install/legacy.ts";
import { isUnderSudo, NoPermission } from "./install/permission.ts";
import {
  aimedAt,
  appDirOption,
  example,
  type GatewayOptions,
  openclawCommand,
  profileOption,
  restartCommand,
  stateOf,
} from "./options.ts";
import {
  AUDIT_FINDING,
  AUDIT_REMEDY,
  hasPlugin,
  planPlugin,
  planPluginFiles,
  pluginBundle,
  pluginRefresh,
} from "./plugin/plugin.ts";
import { Refusal } from "./refusal.ts";
import { hasSkill, isOwnersSkill, planSkill } from "./skill.ts";
import { planInState } from "./state-plan.ts";
import { whyNobodyIsTold } from "./status/chat.ts";
import { paint, say } from "./terminal.ts";

interface DeployOptions extends GatewayOptions {
  block: boolean;
  dryRun?: boolean;
  plugin?: boolean;
  skill?: boolean;
}

/** A plan, with what to say before and after it. */
interface DeployPart {
  title: string;
  plan?: Plan;
  advice(): (string | false | undefined)[];
}

function adviceOn({ app }: Install, hadLegacy: boolean): (string | false | undefined)[] {
  const missing = ENTRY_POINTS.filter((name) => !fs.existsSync(path.join(app, name)));
  return [
    legacyWatchdogAdvice(hadLegacy),
    ...missing.map((name) => `This install has no ${name}, which services run. Deploy again after building it.`),
    fs.existsSync(path.join(app, ".git")) &&
      "A git checkout won't update while it has the block. Uninstall first, or use: deploy --plugin --no-block",
  ];
}

function installPart({ appDir, profile }: DeployOptions, state: string, canDoWithout: boolean): DeployPart {
  try {
    const installs = findInstalls(appDir, process.env, { state, profile });
    const [install] = installs;
    const plan = planInstall(install, "deploy");
    const hadLegacy = hasLegacyGuard(install);
    const title = `OpenClaw ${install.version ?? "of unknown version"} in ${install.app}`;
    return { title, plan, advice: () => [...remarksOnOthers(installs), ...adviceOn(install, hadLegacy)] };
  } catch (error) {
    const isOutOfReach = error instanceof NoPermission || (error instanceof NoInstall && appDir === undefined);
    if (!canDoWithout || !isOutOfReach) throw error;
    const cause = error instanceof NoInstall ? "No OpenClaw install found." : error.message;
    return { title: "OpenClaw", advice: () => [`${cause} It is left as it is, and the plugin guards alone.`] };
  }
}

/** Advice for an outdated plugin that OpenClaw installed, whose files `deploy` leaves alone. */
function staleElsewhere(state: string, options: DeployOptions): string | false {
  const place = findPlugin(state);
  const isStale = place.kind !== "extensions" && stateOfCopy(place.folder, pluginBundle()) !== "current";
  return isStale && `The plugin in ${place.folder} is outdated. ${pluginRefresh(place, openclawCommand(options))}`;
}

/** What was deployed before is refreshed too, so that an upgrade is one command. */
function statePart(state: string, options: DeployOptions): DeployPart {
  const { plugin, skill, dryRun } = options;
  const plan = planInState(state, () => [
    ...(plugin ? planPlugin(state) : hasPlugin(state) ? planPluginFiles(state) : []),
    ...(skill || hasSkill(state) ? planSkill(state) : []),
  ]);
  const advice = (): (string | false | undefined)[] => {
    const obstacle = plugin && !dryRun && obstacleInConfig(state);
    return [
      obstacle && `The gateway won't start the plugin: in openclaw.json, ${obstacle}.`,
      // On 2026.9.6, `openclaw plugins uninstall` also leaves the entry disabled.
      obstacle &&
        isPluginDisabled(state) &&
        `To switch it on, run: ${openclawCommand(options)} plugins enable ${PLUGIN_ID}`,
      staleElsewhere(state, options),
      plugin && !obstacle && lacksAllowList(state) && `${AUDIT_FINDING} ${AUDIT_REMEDY}`,
      skill && isOwnersSkill(state) && "Your own copy of the skill is left as it is.",
    ];
  };
  return { title: `State folder ${state}`, plan, advice };
}

async function deploy(options: DeployOptions): Promise<void> {
  const state = stateOf(options);
  const isSudo = isUnderSudo(process.env);
  if (isSudo && (options.plugin || options.skill)) {
    throw new Refusal(
      "Under sudo, --plugin and --skill would go into root's home.",
      "Run them without sudo, as the gateway's user. Only a plain deploy may need sudo.",
    );
  }
  const isPluginGuarding = !isSudo && Boolean(options.plugin || hasPlugin(state));
  if (!options.block && !isPluginGuarding) {
    throw new Refusal("With neither the block nor the plugin, nothing would load the guard.", "Add --plugin.");
  }
  const parts = [
    ...(options.block ? [installPart(options, state, isPluginGuarding)] : []),
    ...(isSudo ? [] : [statePart(state, options)]),
  ];
  let changes = 0;
  for (const { title, plan, advice } of parts) {
    if (plan?.changes.length) say(paint("bold", printable(title)));
    if (plan) changes += await carryOut(plan, options.dryRun);
    for (const line of advice()) if (line) say(paint("yellow", printable(aimedAt(options, line))));
  }

  // A dry run has not enabled the plugin, and under sudo the state folder is root's.
  const gap =
    isSudo || options.dryRun
      ? undefined
      : whyNobodyIsTold(state, loadSettings(state).settings, openclawCommand(options));
  if (gap)
    say(
      paint("yellow", printable(`Nobody would be told of trouble: ${gap.cause}.`)),
      printable(aimedAt(options, gap.next)),
    );

  const current = staleElsewhere(state, options) ? "" : `LLM Stream Guard ${VERSION} is already deployed and current. `;
  if (changes === 0) say(`${current}Nothing was changed.`);
  else if (options.dryRun) say("This was a dry run. Nothing was changed.");
  if (!isPluginGuarding)
    say(aimedAt(options, "An OpenClaw update removes the block. To outlive updates: llm-stream-guard deploy --plugin"));
  if (changes === 0 || options.dryRun) return;
  say(
    "",
    paint("green", `LLM Stream Guard ${VERSION} is deployed. It takes effect when the gateway restarts:`),
    `  ${restartCommand(options)}   ${paint("dim", "# or restart its container")}`,
    aimedAt(options, "  llm-stream-guard status"),
  );
}

export const deployCommand = new Command("deploy")
  .description("put the guard into an OpenClaw install, or refresh it")
  .addOption(appDirOption())
  .addOption(profileOption())
  .option(
    "--plugin",
    "also load it as a gateway plugin, which outlives updates and needs no write access to the install",
  )
  .option("--no-block", "with --plugin: leave the install as it is, as a git checkout needs")
  .option("--skill", "also give the agents the skill, safe_exec and safe_read")
  .option("--dry-run", "say what would change, and change nothing")
  .addHelpText(
    "after",
    example("llm-stream-guard deploy --plugin --skill", "llm-stream-guard deploy --app-dir /app --dry-run"),
  )
  .action(deploy);
