import { Command } from "commander";
import { liveGatewayVariables } from "../../src/openclaw/variables.ts";
import { redact } from "../../src/redact/redact.ts";
import { liveGatewayRecords } from "../../src/store/gateway-starts.ts";
import { loadSettings } from "../../src/store/settings.ts";
import { printable, printableJson } from "../../src/util/printable.ts";
import { VERSION } from "../../src/util/version.ts";
import { type FoundInstall, findInstalls, NoInstall } from "../install/find.ts";
import { isUnderSudo } from "../install/permission.ts";
import {
  aimedAt,
  appDirOption,
  example,
  type GatewayOptions,
  openclawCommand,
  profileOption,
  restartCommand,
  stateOf,
} from "../options.ts";
import { paint, say } from "../terminal.ts";
import { checkPlugin, checkSkill, inspectPlugin, isSwitchedOff } from "./additions.ts";
import { checkAlert } from "./alert.ts";
import { checkChat } from "./chat.ts";
import { checkErrorHandler } from "./error-handler.ts";
import { checkGateway } from "./gateway.ts";
import { checkInstall } from "./install.ts";
import { checkLeftBehind } from "./left-behind.ts";
import { checkRoutes, listUnreached } from "./routes.ts";
import type { Check, Deployment, Remark, Section } from "./section.ts";
import { info, problem, warning } from "./section.ts";
import { checkSettings } from "./settings.ts";
import { checkSpend } from "./spend.ts";
import { verdictOf } from "./verdict.ts";
import { checkWatchdog } from "./watchdog.ts";

const DEPLOYED: Check[] = [checkInstall, checkPlugin, checkSkill, checkSettings];
const RUNNING: Check[] = [
  checkGateway,
  checkWatchdog,
  checkLeftBehind,
  checkErrorHandler,
  checkChat,
  checkAlert,
  checkSpend,
  checkRoutes,
  listUnreached,
];

const LABELS = {
  ok: () => paint("green", "ok  "),
  info: () => paint("dim", "--  "),
  warning: () => paint("yellow", "warn"),
  problem: () => paint("red", "FAIL"),
};

function runChecks(
  options: GatewayOptions,
  hide: (text: string) => string,
): { sections: Section[]; deployment: Deployment } {
  const state = stateOf(options);
  const { settings, problems: settingsProblems } = loadSettings(state);
  const gateways = liveGatewayRecords(state);
  const remarks: Remark[] = [];
  const plugin = inspectPlugin(state);
  let installs: FoundInstall[] = [];
  try {
    installs = findInstalls(options.appDir, process.env, { state, profile: options.profile });
  } catch (error) {
    if (!(error instanceof NoInstall)) throw error;
    const text = error.message.replace(/\n +/, " ").replace(/\n +/g, "; ");
    remarks.push((plugin.isGuarding || plugin.isDisabled ? info : problem)(text, error.next));
  }
  if (isUnderSudo(process.env))
    remarks.push(warning("under sudo, the gateway below is root's and not yours", "Run it as the gateway's user."));
  const deployment = {
    state,
    install: installs[0],
    installs,
    plugin,
    settings,
    settingsProblems: settingsProblems.map(hide),
    redact: hide,
    gateways,
    openclawCommand: openclawCommand(options),
    restartCommand: restartCommand(options),
  };
  const sections = [
    { name: "guard", title: `LLM Stream Guard ${VERSION}`, facts: VERSION, remarks },
    ...[...DEPLOYED, ...RUNNING].map((check) => check(deployment)),
  ];
  // If the owner has disabled the plugin, say only that. The other checks would wrongly advise a deploy or a restart.
  if (!isSwitchedOff(deployment)) return { sections, deployment };
  const pluginOnly = sections.map((section) => (section.name === "plugin" ? section : { ...section, remarks: [] }));
  return { sections: pluginOnly, deployment };
}

function printRemarks(remarks: Remark[]): void {
  for (const [i, { level, text, next }] of remarks.entries()) {
    say(`  ${LABELS[level]()}  ${printable(text)}`);
    if (next && next !== remarks[i + 1]?.next) say(`        ${paint("cyan", printable(next))}`);
  }
}

function print(verdict: string, sections: Section[], isVerbose = false): void {
  const isShown = ({ level }: Remark): boolean => isVerbose || level === "problem" || level === "warning";
  const shown = sections.filter(({ remarks }) => remarks.some(isShown));
  say(paint("bold", verdict));
  if (shown.length === 0) say(paint("dim", "Nothing needs doing. For the details, add --verbose."));
  for (const { title, remarks } of shown) {
    say("", paint("bold", printable(title)));
    printRemarks(remarks.filter(isShown));
  }
}

function status(options: GatewayOptions & { json?: boolean; verbose?: boolean }): void {
  const variables = liveGatewayVariables(stateOf(options))();
  const hide = (text: string): string => redact(text, variables);
  const aimed = (remark: Remark): Remark => ({
    ...remark,
    text: aimedAt(options, hide(remark.text)),
    next: remark.next && aimedAt(options, remark.next),
  });
  const checked = runChecks(options, hide);
  const sections = checked.sections.map((section) => ({ ...section, remarks: section.remarks.map(aimed) }));
  const [problems = [], warnings] = ["problem", "warning"].map((wanted) =>
    sections.flatMap(({ remarks }) => remarks.filter(({ level }) => level === wanted)),
  );
  const facts = Object.fromEntries(sections.map((section) => [section.name, section.facts]));
  if (options.json) say(printableJson({ version: 1, ok: problems.length === 0, problems, warnings, ...facts }, 2));
  else print(verdictOf(sections, checked.deployment), sections, options.verbose);
  process.exitCode = problems.length === 0 ? 0 : 1;
}

export const statusCommand = new Command("status")
  .description("say whether the gateway is guarded and what needs doing; exit with 1 on a problem")
  .addOption(appDirOption())
  .addOption(profileOption())
  .option("--verbose", "also show what is in order")
  .option("--json", "print JSON")
  .addHelpText("after", example("llm-stream-guard status || llm-stream-guard deploy"))
  .action(status);
