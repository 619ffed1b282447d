import { isObject, type Json, listOf, tryParse } from "../../json.ts";
import { offeredIn, replyStep, resultAt, type Step, type ToolResult, type ToolTraffic, userStep } from "../tools.ts";

/** The gateway answers with `{ output }` or `{ error }`. The API takes any object. */
function resultOf(answer: Json): ToolResult[] {
  const { id, name, response } = answer;
  const hasImage = listOf(answer.parts).length > 0;
  if (!isObject(response)) return [];
  const [key = "", ...others] = Object.keys(response);
  if (others.length === 0 && typeof response[key] === "string")
    return resultAt(response, key, { id, name, isError: key === "error", hasImage });
  const replace = (text: string): void => {
    answer.response = tryParse(text) ?? { output: text };
  };
  return [{ id, name, hasImage, text: JSON.stringify(response), replace }];
}

function stepOf(content: Json): Step {
  const parts = listOf(content?.parts);
  const all = (key: string): Json[] => parts.map((part) => part?.[key]).filter(Boolean);
  if (content?.role === "model") return replyStep(all("functionCall"), parts);
  const answers = all("functionResponse");
  const step = answers.length === 0 || all("text").length > 0 ? userStep(parts) : {};
  step.results = answers.flatMap(resultOf);
  return step;
}

/** Cloud Code wraps the request. */
export const requestIn = (body: Json): Json => body.request ?? body;

export const contentsOf = (body: Json): Json[] => listOf(requestIn(body).contents);

export const tools: ToolTraffic = {
  steps: (body) => contentsOf(body).map(stepOf),
  offered: (body) =>
    offeredIn(
      listOf(requestIn(body).tools).flatMap((tool) => listOf(tool?.functionDeclarations)),
      (declaration) => declaration.parametersJsonSchema ?? declaration.parameters,
    ),
};
