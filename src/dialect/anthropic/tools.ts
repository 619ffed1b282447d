import { type Json, listOf } from "../../json/json.ts";
import { offeredIn, replyStep, resultAt, resultsIn, type Step, type ToolTraffic, userStep } from "../tools.ts";

export const isSigned = (block: Json): boolean =>
  block?.type === "redacted_thinking" || (block?.type === "thinking" && Boolean(block.signature));

function stepOf(message: Json): Step {
  const blocks = listOf(message?.content);
  if (message?.role === "assistant") {
    const calls = blocks.filter((block) => block?.type === "tool_use");
    const step = replyStep(
      calls.map(({ id, name, input }) => ({ id, name, args: input })),
      message.content,
    );
    step.isSigned = blocks.some(isSigned);
    return step;
  }
  const answers = blocks.filter((block) => block?.type === "tool_result");
  const step =
    message?.role === "user" && (answers.length < blocks.length || answers.length === 0)
      ? userStep(message.content)
      : {};
  step.results = resultsIn(answers, (block) =>
    resultAt(block, "content", { id: block.tool_use_id, isError: block.is_error }),
  );
  return step;
}

export const tools: ToolTraffic = {
  steps: (body) => listOf(body.messages).map(stepOf),
  offered: (body) => offeredIn(listOf(body.tools), (tool) => tool.input_schema),
};
