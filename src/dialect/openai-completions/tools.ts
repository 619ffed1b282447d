import { type Json, listOf } from "../../json/json.ts";
import type { Message, ToolCall } from "../../turn/message.ts";
import { assistantMessage, offeredIn, resultAt, type ToolFormat, userMessage } from "../tools.ts";

const callOf = (call: Json): ToolCall => ({
  id: call?.id,
  name: (call?.function ?? call?.custom)?.name,
  args: call?.function?.arguments ?? call?.custom?.input,
});

function messageOf(message: Json): Message {
  if (message?.role === "tool") {
    // `tool_name` and `images` are Ollama's.
    return {
      results: resultAt(message, "content", {
        id: message.tool_call_id,
        name: message.tool_name ?? message.name,
        hasImage: message.images?.length > 0,
      }),
    };
  }
  if (message?.role === "user") return userMessage(message.content);
  if (message?.role !== "assistant") return {};
  return assistantMessage(listOf(message.tool_calls).map(callOf), message.content);
}

export const tools: ToolFormat = {
  messages: (body) => listOf(body.messages).map(messageOf),
  offered: (body) =>
    offeredIn(
      listOf(body.tools).map((tool) => tool?.function),
      ({ parameters }) => parameters,
    ),
};
