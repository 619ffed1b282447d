import { type Json, listOf } from "../../json.ts";
import { offeredIn, resultAt, type Step, type ToolCall, type ToolTraffic } from "../tools.ts";

const isCall = (item: Json): boolean => item?.type === "function_call" || item?.type === "custom_tool_call";

const callOf = (item: Json): ToolCall => ({ id: item.call_id, name: item.name, args: item.arguments });

function stepOf(item: Json): Step {
  if (item?.type === "function_call_output" || item?.type === "custom_tool_call_output") {
    return { results: resultAt(item, "output", { id: item.call_id }) };
  }
  if (isCall(item)) return { calls: [callOf(item)] };
  return item?.role === "assistant" || item?.type === "reasoning" ? { calls: [] } : {};
}

export const tools: ToolTraffic = {
  steps: (body) => listOf(body.input).map(stepOf),
  offered: (body) => offeredIn(listOf(body.tools), ({ parameters }) => parameters),
  // After `previous_response_id`, a request has the result but not the call.
  callIn: (event) =>
    event.type === "response.output_item.done" && isCall(event.item) ? callOf(event.item) : undefined,
};
