import { isObject, type Json, listOf, tryParse } from "../../json/json.ts";
import type { Message, ToolResult } from "../../turn/message.ts";
import { assistantMessage, offeredIn, resultAt, resultsIn, type ToolFormat, userMessage } from "../tools.ts";

/** The gateway answers with `{ output }` or `{ error }`. The API takes any object. */
function resultOf(answer: Json): ToolResult[] {
  const { id, name, response } = answer;
  const hasImage = listOf(answer.parts).length > 0;
  if (!isObject(response)) return [];
  const [key = "", ...others] = Object.keys(response);
  if (others.length === 0 && typeof response[key] === "string")
    return resultAt(response, key, { id, name, isError: key === "error", hasImage });
  const text = JSON.stringify(response);
  return [
    {
      id,
      name,
      hasImage,
      text,
      replace(edited) {
        this.text = edited;
        answer.response = tryParse(edited) ?? { output: edited };
      },
    },
  ];
}

const allOf = (parts: Json[], key: string): Json[] => parts.filter((part) => part?.[key]).map((part) => part[key]);

function messageOf(content: Json): Message {
  const parts = listOf(content?.parts);
  if (content?.role === "model") return assistantMessage(allOf(parts, "functionCall"), parts);
  const answers = allOf(parts, "functionResponse");
  const entry = answers.length === 0 || parts.some((part) => part?.text) ? userMessage(parts) : {};
  entry.results = resultsIn(answers, resultOf);
  return entry;
}

/** Cloud Code wraps the request. */
export const requestIn = (body: Json): Json => body.request ?? body;

export const contentsOf = (body: Json): Json[] => listOf(requestIn(body).contents);

export const tools: ToolFormat = {
  messages: (body) => contentsOf(body).map(messageOf),
  offered: (body) =>
    offeredIn(
      listOf(requestIn(body).tools).flatMap((tool) => listOf(tool?.functionDeclarations)),
      (declaration) => declaration.parametersJsonSchema ?? declaration.parameters,
    ),
};
