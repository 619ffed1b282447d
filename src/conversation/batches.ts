// A request's tool calls and results, in no provider's form.

import type { Step, ToolCall, ToolResult } from "../dialect/tools.ts";
import { isObject, type Json, tryParse } from "../json.ts";

export interface Answered {
  /** The tool that did the work, in lower case, and its arguments. */
  tool: string;
  args: Json;
  /** Whether it was reached through Tool Search's `tool_call`. */
  isDeferred: boolean;
  result: ToolResult;
}

/** The results of the calls of one reply. */
export interface Batch {
  results: Answered[];
  /** Replies since: all of them, and those that ended a turn. */
  laterReplies: number;
  laterTurns: number;
}

/** Only these tools' arguments bear on a cut, and others', such as those of `write`, may be large. */
const ARGUMENTS_MATTER = /^(?:exec|read|web_fetch|gateway|sessions_|tool_)/;

/** Anthropic's sign-in wants `Read`, and Tool Search's ids are `openclaw:core:read`. Another server's `read` is not it. */
const plainName = (name: unknown): string =>
  String(name ?? "")
    .toLowerCase()
    .replace(/^openclaw:[^:]*:/, "");

function answer({ name, args: given }: Partial<ToolCall>, result: ToolResult): Answered {
  const tool = plainName(name);
  const args = typeof given === "string" ? ARGUMENTS_MATTER.test(tool) && tryParse(given) : given;
  if (tool !== "tool_call" || !isObject(args))
    return { tool: tool || "unknown", args: args || {}, isDeferred: false, result };
  // The gateway also takes the tool's arguments beside its name.
  const nested = args.args ?? args.input;
  const inner = typeof nested === "string" ? tryParse(nested) : nested;
  return {
    tool: plainName(args.id ?? args.toolId ?? args.name) || tool,
    args: { ...args, ...inner },
    isDeferred: true,
    result,
  };
}

/** Some providers give calls no ids, or the same ones in every reply. */
function takeCall(open: ToolCall[], { id, name }: ToolResult): ToolCall | undefined {
  const byId = id === undefined ? -1 : open.findIndex((call) => call.id === id);
  const index = byId >= 0 ? byId : open.findIndex((call) => !(id && call.id) && (!name || call.name === name));
  return index < 0 ? undefined : open.splice(index, 1)[0];
}

/** `recall` knows calls that the provider keeps, and that are therefore not in the request. */
export function batchesOf(steps: Step[], recall: (id: string) => ToolCall | undefined): Batch[] {
  const replies: { open: ToolCall[]; endsTurn: boolean; results: Answered[] }[] = [
    { open: [], endsTurn: false, results: [] },
  ];
  steps.forEach((step, index) => {
    // One reply may be several steps: its text, and then each call.
    if (step.calls && !steps[index - 1]?.calls) replies.push({ open: [], endsTurn: true, results: [] });
    const reply = replies.at(-1) as (typeof replies)[number];
    reply.open.push(...(step.calls ?? []));
    if (step.calls?.length) reply.endsTurn = false;
    for (const result of step.results ?? []) {
      const call = takeCall(reply.open, result) ?? recall(result.id ?? "") ?? { name: result.name };
      reply.results.push(answer(call, result));
    }
  });
  let laterTurns = replies.filter(({ endsTurn }) => endsTurn).length;
  return replies.flatMap(({ endsTurn, results }, index) => {
    if (endsTurn) laterTurns--;
    return results.length > 0 ? { results, laterTurns, laterReplies: replies.length - 1 - index } : [];
  });
}
