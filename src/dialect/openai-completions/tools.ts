import { type Json, listOf } from "../../json/json.ts";
import { offeredIn, replyStep, resultAt, type Step, type ToolCall, type ToolTraffic, userStep } from "../tools.ts";

const callOf = (call: Json): ToolCall => ({
  id: call?.id,
  name: (call?.function ?? call?.custom)?.name,
  args: call?.function?.arguments ?? call?.custom?.input,
});

function stepOf(message: Json): Step {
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
  if (message?.role === "user") return userStep(message.content);
  if (message?.role !== "assistant") return {};
  return replyStep(listOf(message.tool_calls).map(callOf), message.content);
}

export const tools: ToolTraffic = {
  steps: (body) => listOf(body.messages).map(stepOf),
  offered: (body) =>
    offeredIn(
      listOf(body.tools).map((tool) => tool?.function),
      ({ parameters }) => parameters,
    ),
};
