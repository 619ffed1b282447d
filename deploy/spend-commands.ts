import fs from "node:fs";
import { Command } from "commander";
import { type JobToEnable, jobsToEnable } from "../src/layers/spend/failed-jobs.ts";
import { listPauses, pause, resume } from "../src/layers/spend/pauses.ts";
import { readSpend } from "../src/layers/spend/summary.ts";
import { costText } from "../src/layers/spend/wording.ts";
import { pluginFolder } from "../src/openclaw/paths.ts";
import { liveGatewayRecords } from "../src/store/gateway-starts.ts";
import { dollars } from "../src/util/dollars.ts";
import { printable, printableJson, shellWord } from "../src/util/printable.ts";
import { aimedAt, example, type GatewayOptions, openclawCommand, profileOption, stateOf } from "./options.ts";
import { Refusal } from "./refusal.ts";
import { sinceOption } from "./report/since.ts";
import { requireAgent, spendContextOf } from "./spend/context.ts";
import { spendAsJson } from "./spend/json.ts";
import { spendPage, totalLine } from "./spend/view.ts";
import { paint, say } from "./terminal.ts";

type AgentOptions = GatewayOptions & { agent?: string };

async function showSpend(options: AgentOptions & { since: Date; json?: boolean }): Promise<void> {
  const context = spendContextOf(stateOf(options));
  const summary = await readSpend(context, options);
  const pauses = listPauses(context);
  if (options.json) return say(printableJson({ version: 1, ...spendAsJson(summary), pauses }, 2));

  const { from, to, total, byDay, usualUsd } = summary;
  const whose = options.agent === undefined ? "" : printable(` by the agent ${options.agent}`);
  if (total.requests === 0) {
    const next = "To see whether the meter is running: llm-stream-guard status";
    say(aimedAt(options, `No spend${whose} is recorded since ${from}. ${next}`));
  } else {
    const usual = usualUsd === undefined ? "" : `, where ${dollars(usualUsd)} is usual`;
    say(paint("bold", `Spent${whose} since ${from}: ${totalLine(summary)}`));
    say(`Today: ${costText(byDay[to] ?? total)}${usual}`, ...spendPage(summary, context.state));
  }
  for (const { message } of pauses) say("", paint("yellow", aimedAt(options, message)));
}

function pauseRequests(options: AgentOptions): void {
  const context = spendContextOf(stateOf(options));
  if (options.agent !== undefined) requireAgent(context, options.agent);
  const { isDone, message } = pause(context, options.agent);
  if (!isDone) throw new Refusal(message, "To see the modes: llm-stream-guard status");
  say(aimedAt(options, message));
  if (liveGatewayRecords(context.state).length === 0)
    say(paint("yellow", "No gateway is running with the guard. The pause holds from the moment that one starts."));
}

export const enableCommand = (openclaw: string, { id }: JobToEnable): string =>
  `${openclaw} cron enable ${shellWord(id)}`;

export const disabledSentence = ({ name, isCertain }: JobToEnable): string =>
  `the job "${name}" failed while it was stopped, and OpenClaw ${isCertain ? "has" : "may have"} disabled it`;

function resumeRequests(options: AgentOptions): void {
  const context = spendContextOf(stateOf(options));
  say(aimedAt(options, resume(context, options.agent).message));
  const jobs = jobsToEnable(context);
  const hasPlugin = fs.existsSync(pluginFolder(context.state));
  for (const job of jobs) {
    const next = hasPlugin ? "The plugin enables it within seconds. If it doesn't" : "To enable it";
    say(
      printable(`Note: ${disabledSentence(job)}. ${next}:`),
      printable(`  ${enableCommand(openclawCommand(options), job)}`),
    );
  }
}

export const spendCommand = new Command("spend")
  .description("show what the models have cost, by day, job, session and model")
  .addOption(sinceOption())
  .option("--agent <id>", "count only this agent")
  .addOption(profileOption())
  .option("--json", "print JSON")
  .addHelpText("after", example("llm-stream-guard spend --since 30d"))
  .action(showSpend);

export const pauseCommand = new Command("pause")
  .description("stop all requests to the models until `resume`")
  .option("--agent <id>", "stop only this agent's")
  .addOption(profileOption())
  .addHelpText("after", example("llm-stream-guard pause --agent research"))
  .action(pauseRequests);

export const resumeCommand = new Command("resume")
  .description("lift every pause, and grant each limit that was reached once more")
  .option("--agent <id>", "lift only this agent's")
  .addOption(profileOption())
  .addHelpText("after", example("llm-stream-guard resume"))
  .action(resumeRequests);
