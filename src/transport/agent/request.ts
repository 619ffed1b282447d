// A call of the gateway's stream function, in OpenClaw's own form of a conversation, on its way through the passes.
import { type Conversation, runPasses } from "../../conversation/conversation.ts";
import { leashFor } from "../../detect/leash.ts";
import { type OfferedTool, replyStep, resultAt, type Step, userStep } from "../../dialect/tools.ts";
import { latestPrompt } from "../../dialect/turns.ts";
import { isObject, type Json, listOf } from "../../json/json.ts";
import type { Policy } from "../../reply/policy.ts";
import type { Work } from "../../util/work.ts";
import { type Guard, tellFault } from "../guard.ts";
import { collapsed, isSigned } from "./history.ts";

export interface EventStream extends AsyncIterable<Json> {
  result(): Promise<Json>;
}

export type StreamFunction = (model: Json, context: Json, options?: Json) => EventStream | Promise<EventStream>;

export interface AgentRequest {
  model: Json;
  context: Json;
  options: Json;
  policy: Policy;
  leash: number;
  /** What a pass has answered in the model's place. */
  ending?: string;
}

/** The messages are the gateway's own state, so an edit puts a copy in the place of one. */
function stepOf(message: Json, index: number, messages: Json[]): Step {
  if (message?.role === "assistant") {
    const calls = listOf(message.content).filter((block) => block?.type === "toolCall");
    const step = replyStep(
      calls.map(({ id, name, arguments: args }) => ({ id, name, args })),
      message.content,
    );
    return { ...step, isSigned: isSigned(message) };
  }
  if (message?.role !== "toolResult") return message?.role === "user" ? userStep(message.content) : {};
  const copy = { ...message, content: listOf(message.content).map((part) => ({ ...part })) };
  const results = resultAt(copy, "content", {
    id: message.toolCallId,
    name: message.toolName,
    isError: message.isError,
  });
  const replacing = (replace: (text: string) => void) => (text: string) => {
    replace(text);
    messages[index] = copy;
  };
  return { results: results.map((result) => ({ ...result, replace: replacing(result.replace) })) };
}

/** As much of a tool as a pass may change. */
function offerOf({ name, description, parameters }: Json): OfferedTool {
  const schema = isObject(parameters?.properties) ? { ...parameters, properties: { ...parameters.properties } } : {};
  return { definition: { name, description }, schema };
}

function asOffered(tool: Json, { definition: { description }, schema }: OfferedTool): Json {
  const hasMore = Object.keys(schema.properties ?? {}).some((name) => !(name in tool.parameters.properties));
  return hasMore || description !== tool.description
    ? { ...tool, description, parameters: hasMore ? schema : tool.parameters }
    : tool;
}

export function* agentRequestFor(guard: Guard, model: Json, context: Json, options?: Json): Work<AgentRequest> {
  const url = URL.canParse(model.baseUrl) ? new URL(model.baseUrl) : new URL("about:blank");
  const request = { url, model: model.id, provider: model.provider };
  const policy = guard.policyFor(request);
  const offered = listOf(context.tools).map(offerOf);
  let messages: Json[] = [...context.messages];
  const conversation: Conversation = {
    request,
    collapse() {
      const mended = collapsed(messages);
      messages = mended ?? messages;
      return mended !== undefined;
    },
    steps: () => messages.map(stepOf),
    offered: () => offered,
  };
  const leash = leashFor(latestPrompt(messages));
  const isEdited = yield* runPasses(guard.passesFor(policy), conversation, (error) => tellFault(guard, error));
  const tools = context.tools && offered.map((offer, index) => asOffered(context.tools[index], offer));
  return {
    model,
    context: isEdited ? { ...context, messages, tools } : context,
    options,
    policy,
    leash,
    ending: conversation.ending,
  };
}
