// A request in OpenClaw's own form, as the gateway's Agent gives it to a stream function.
import { isObject, type Json, listOf } from "../../json/json.ts";
import type { Message, OfferedTool } from "../../turn/message.ts";
import { assistantMessage, resultAt, userMessage } from "../tools.ts";
import { isSigned } from "./history.ts";

/** The message is the gateway's own state, so an edit of its result goes to a copy, which `onEdit` is given. */
export function messageOf(message: Json, onEdit?: (copy: Json) => void): Message {
  if (message?.role === "assistant") {
    const blocks = listOf(message.content).filter((block) => block?.type === "toolCall");
    const calls = blocks.map(({ id, name, arguments: args }) => ({ id, name, args }));
    return { ...assistantMessage(calls, message.content), isSigned: isSigned(message) };
  }
  if (message?.role !== "toolResult") return message?.role === "user" ? userMessage(message.content) : {};
  const facts = { id: message.toolCallId, name: message.toolName, isError: message.isError };
  const results = resultAt(message, "content", facts);
  for (const result of results) {
    result.replace = (text) => {
      const copy = {
        ...message,
        content: Array.isArray(message.content) ? message.content.map((part: Json) => ({ ...part })) : "",
      };
      resultAt(copy, "content", facts)[0]?.replace?.(text);
      result.text = text;
      onEdit?.(copy);
    };
  }
  return { results };
}

/** A copy of as much of a tool as a layer may change. */
export function offerOf({ name, description, parameters }: Json): OfferedTool {
  const schema = isObject(parameters?.properties) ? { ...parameters, properties: { ...parameters.properties } } : {};
  return { definition: { name, description }, schema };
}

/** The gateway's own tool, or a copy with the changes that were made to its offer. */
export function asOffered(tool: Json, { definition: { description }, schema }: OfferedTool): Json {
  const hasMore = Object.keys(schema.properties ?? {}).some((name) => !(name in tool.parameters.properties));
  return hasMore || description !== tool.description
    ? { ...tool, description, parameters: hasMore ? schema : tool.parameters }
    : tool;
}
