import { type Json, listOf } from "../../json/json.ts";
import type { Message } from "../../turn/message.ts";
import { assistantMessage, offeredIn, resultAt, resultsIn, type ToolFormat, userMessage } from "../tools.ts";

export const isSigned = (block: Json): boolean =>
  block?.type === "redacted_thinking" || (block?.type === "thinking" && Boolean(block.signature));

function messageOf(message: Json): Message {
  const blocks = listOf(message?.content);
  if (message?.role === "assistant") {
    const calls = blocks.filter((block) => block?.type === "tool_use");
    const entry = assistantMessage(
      calls.map(({ id, name, input }) => ({ id, name, args: input })),
      message.content,
    );
    entry.isSigned = blocks.some(isSigned);
    return entry;
  }
  const answers = blocks.filter((block) => block?.type === "tool_result");
  const entry =
    message?.role === "user" && (answers.length < blocks.length || answers.length === 0)
      ? userMessage(message.content)
      : {};
  entry.results = resultsIn(answers, (block) =>
    resultAt(block, "content", { id: block.tool_use_id, isError: block.is_error }),
  );
  return entry;
}

export const tools: ToolFormat = {
  messages: (body) => listOf(body.messages).map(messageOf),
  offered: (body) => offeredIn(listOf(body.tools), (tool) => tool.input_schema),
};
