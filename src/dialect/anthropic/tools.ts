import { type Json, listOf } from "../../json.ts";
import { offeredIn, resultAt, type Step, type ToolTraffic } from "../tools.ts";

function stepOf(message: Json): Step {
  const blocks = (type: string): Json[] => listOf(message?.content).filter((block) => block?.type === type);
  return message?.role === "assistant"
    ? {
        calls: blocks("tool_use").map(({ id, name, input }) => ({ id, name, args: input })),
        isSigned: blocks("thinking").some(({ signature }) => signature) || blocks("redacted_thinking").length > 0,
      }
    : { results: blocks("tool_result").flatMap((block) => resultAt(block, "content", { id: block.tool_use_id })) };
}

export const tools: ToolTraffic = {
  steps: (body) => listOf(body.messages).map(stepOf),
  offered: (body) => offeredIn(listOf(body.tools), (tool) => tool.input_schema),
};
