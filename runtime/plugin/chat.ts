// /guard and its commands. No model is asked.
import { allow } from "../../src/allow/allow.ts";
import { shortName } from "../../src/events/descriptor.ts";
import { pause, resume } from "../../src/layers/spend/pauses.ts";
import { type CommandCall, isFromOwner } from "../../src/openclaw/owner.ts";
import { agentIds } from "../../src/openclaw/workspaces.ts";
import { chatText, codeSpan } from "../../src/owner/chat-text.ts";
import type { CHAT_COMMANDS } from "../../src/owner/message.ts";
import { stopRun } from "../../src/runs/runs.ts";
import type { Preload } from "../patches/patch.ts";
import { overviewLines, runLines, spendLines } from "./chat-views.ts";
import { contextOf, hostCommandOf } from "./health.ts";

const NOT_THE_OWNER = "LLM Stream Guard answers only the gateway's owner, whom commands.ownerAllowFrom names.";

interface ChatCommand {
  /** What may follow its name. In brackets, it is optional. */
  argument?: string;
  help: string;
  /** Returns lines that are safe in a chat. */
  run(guard: Preload, argument: string | undefined): Promise<string[]> | string[];
}

const linesOf = ({ message }: { message: string }): string[] => message.split("\n").map(chatText);

const COMMANDS: Record<(typeof CHAT_COMMANDS)[number], ChatCommand> = {
  spend: { help: "where the money went", run: (guard) => spendLines(contextOf(guard)) },
  runs: { help: "what is running now", run: (guard) => runLines(contextOf(guard).state) },
  stop: {
    argument: "RUN",
    help: "stop one run, by its id or its job's name",
    async run(guard, wanted) {
      const { state } = contextOf(guard);
      if (wanted === undefined) return runLines(state);
      const { outcome, message } = await stopRun(state, wanted);
      return [chatText(message), ...(outcome === "unknown" || outcome === "ambiguous" ? runLines(state) : [])];
    },
  },
  pause: {
    argument: "[AGENT]",
    help: "stop all requests to the models, or one agent's",
    run(guard, agent) {
      const context = contextOf(guard);
      const agents = agentIds(context.config());
      // A pause of a misspelt agent would pass for done, and stop nothing.
      if (agent === undefined || agents.includes(agent.toLowerCase())) return linesOf(pause(context, agent));
      return [
        chatText(`Nothing is paused: there is no agent ${shortName(agent)}. The agents are ${agents.join(", ")}.`),
      ];
    },
  },
  resume: {
    argument: "[AGENT]",
    help: "lift a pause, or grant a limit once more",
    run: (guard, agent) => linesOf(resume(contextOf(guard), agent)),
  },
  allow: {
    argument: "ID",
    help: "let the slowed run or contained command of that event go on",
    run: async (guard, id) => (id ? linesOf(await allow(contextOf(guard).state, id)) : helpLines()),
  },
};

function helpLines(): string[] {
  const lines = Object.entries(COMMANDS).map(
    ([name, { argument, help }]) => `${codeSpan(["/guard", name, argument].filter(Boolean).join(" "))}: ${help}`,
  );
  return ["LLM Stream Guard has these commands:", "`/guard`: whether all is well", ...lines];
}

function answerLines(guard: Preload, words: string): Promise<string[]> | string[] {
  const [, first = "", argument] = /^(\S*)(?:\s+(.+))?$/s.exec(words.trim()) ?? [];
  const name = first.toLowerCase();
  if (name === "" || name === "status") return overviewLines(guard);
  const command = Object.entries(COMMANDS).find(([known]) => known === name)?.[1];
  return command && (command.argument || !argument) ? command.run(guard, argument) : helpLines();
}

export async function answerCommand(guard: Preload, call: CommandCall): Promise<{ text: string }> {
  if (!isFromOwner(call)) return { text: NOT_THE_OWNER };
  try {
    return { text: (await answerLines(guard, call.args ?? "")).join("\n") };
  } catch (error) {
    guard.fault("the /guard command", error);
    const status = codeSpan(`${hostCommandOf(guard)} status`);
    return {
      text: `LLM Stream Guard could not do that: it can't read or write its own state. Run ${status} on the host.`,
    };
  }
}
