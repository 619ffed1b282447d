import { type Json, listOf } from "../../json/json.ts";
import type { Message, ToolCall } from "../../turn/message.ts";
import { assistantMessage, offeredIn, resultAt, type ToolFormat, userMessage } from "../tools.ts";

const isCall = (item: Json): boolean => item?.type === "function_call" || item?.type === "custom_tool_call";

const callOf = (item: Json): ToolCall => ({ id: item.call_id, name: item.name, args: item.arguments ?? item.input });

function messageOf(item: Json): Message {
  if (item?.type === "function_call_output" || item?.type === "custom_tool_call_output") {
    return { results: resultAt(item, "output", { id: item.call_id }) };
  }
  if (isCall(item)) return { calls: [callOf(item)] };
  if (item?.role === "user") return userMessage(item.content);
  return item?.role === "assistant" || item?.type === "reasoning" ? assistantMessage([], item.content) : {};
}

export const tools: ToolFormat = {
  messages: (body) => listOf(body.input).map(messageOf),
  offered: (body) => offeredIn(listOf(body.tools), ({ parameters }) => parameters),
  keeps: (body) => body.store !== false,
  // After `previous_response_id`, a request has the result but not the call.
  callIn: (event) =>
    event.type === "response.output_item.done" && isCall(event.item) ? callOf(event.item) : undefined,
};
