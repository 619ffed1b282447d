import { Command } from "commander";
import { listRuns, progressOf, stopRun } from "../src/runs/runs.ts";
import { liveStarts } from "../src/store/gateway-starts.ts";
import { printable, printableJson } from "../src/util/printable.ts";
import { aimedAt, example, type GatewayOptions, profileOption, stateOf } from "./options.ts";
import { Refusal } from "./refusal.ts";
import { paint, say } from "./terminal.ts";

function list(options: GatewayOptions & { json?: boolean }): void {
  const state = stateOf(options);
  const runs = listRuns(state);
  const lines = runs.map((run) => `${paint("cyan", printable(run.id))}  ${printable(run.name)}: ${progressOf(run)}`);
  if (options.json)
    say(
      printableJson(
        runs.map((run) => ({ ...run, startedAt: new Date(run.startedAt) })),
        2,
      ),
    );
  else if (runs.length > 0) say(...lines, "", aimedAt(options, "To stop one: llm-stream-guard stop ID"));
  else if (liveStarts(state).length > 0) say("Nothing is running.");
  else say(aimedAt(options, "No guarded gateway is running. To see why: llm-stream-guard status"));
}

export const runsCommand = new Command("runs")
  .description("list what the agents are working on now, with each run's age, steps and cost")
  .addOption(profileOption())
  .option("--json", "print JSON")
  .addHelpText("after", example("llm-stream-guard runs"))
  .action(list);

export const stopCommand = new Command("stop")
  .description("stop one run, even in the middle of a request or a command")
  .argument("<run>", "its id, as `llm-stream-guard runs` shows it, or its job's name")
  .addOption(profileOption())
  .addHelpText("after", example("llm-stream-guard stop a3f9", 'llm-stream-guard stop "morning digest"'))
  .action(async (run: string, options: GatewayOptions) => {
    const { outcome, message } = await stopRun(stateOf(options), run);
    if (outcome !== "stopped") throw new Refusal(printable(message), "To see what is running: llm-stream-guard runs");
    say(printable(message));
  });
