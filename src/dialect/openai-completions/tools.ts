import { type Json, listOf } from "../../json.ts";
import { offeredIn, resultAt, type Step, type ToolTraffic } from "../tools.ts";

function stepOf(message: Json): Step {
  if (message?.role === "tool") {
    // `tool_name` is Ollama's.
    return {
      results: resultAt(message, "content", { id: message.tool_call_id, name: message.tool_name ?? message.name }),
    };
  }
  if (message?.role !== "assistant") return {};
  const callOf = (call: Json) => ({
    id: call?.id,
    name: (call?.function ?? call?.custom)?.name,
    args: call?.function?.arguments,
  });
  return { calls: listOf(message.tool_calls).map(callOf) };
}

export const tools: ToolTraffic = {
  steps: (body) => listOf(body.messages).map(stepOf),
  offered: (body) =>
    offeredIn(
      listOf(body.tools).map((tool) => tool?.function),
      ({ parameters }) => parameters,
    ),
};
