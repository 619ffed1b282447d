import { isObject, type Json, listOf, tryParse } from "../../json.ts";
import { offeredIn, resultAt, type Step, type ToolResult, type ToolTraffic } from "../tools.ts";

/** The gateway answers with `{ output }` or `{ error }`. The API takes any object. */
function resultOf(answer: Json): ToolResult[] {
  const { id, name, response } = answer;
  if (!isObject(response)) return [];
  const [key = "", ...others] = Object.keys(response);
  if (others.length === 0 && typeof response[key] === "string") return resultAt(response, key, { id, name });
  const replace = (text: string): void => {
    answer.response = tryParse(text) ?? { output: text };
  };
  return [{ id, name, text: JSON.stringify(response), replace }];
}

function stepOf(content: Json): Step {
  const all = (key: string): Json[] => listOf(content?.parts).flatMap((part) => part?.[key] ?? []);
  return content?.role === "model"
    ? { calls: all("functionCall") }
    : { results: all("functionResponse").flatMap(resultOf) };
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
