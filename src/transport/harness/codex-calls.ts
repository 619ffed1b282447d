import type { RunCall } from "../../detect/stuck/step.ts";
import type { Json } from "../../json/json.ts";
import { resultIn } from "./circles.ts";

/** An item is a call if it says what was asked, or takes time. Each kind has its own words for that, and for the result. */
export function callsIn(item: Json): RunCall[] {
  const { type, tool = type, command, cwd, changes, query, path, prompt, status, success } = item ?? {};
  const isCall = item?.arguments ?? command ?? changes ?? query ?? path ?? /^(sleep|collabAgentToolCall)$/.test(type);
  if (!isCall) return [];
  const args = item.arguments ?? { command, cwd, changes, query, path, prompt };
  const result = item.aggregatedOutput ?? resultIn(item.contentItems) ?? item.result ?? item.error ?? item.agentsStates;
  return [{ name: tool, args, result: result ?? "", isError: success === false || /^(failed|declined)$/.test(status) }];
}
