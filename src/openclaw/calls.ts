// Which of the gateway's tools a call reached.

import type { Json } from "../json/json.ts";
import { isObject, tryParse } from "../json/json.ts";

export interface Answered {
  /** The tool that did the work, in lower case, and its arguments. */
  tool: string;
  args: Json;
  /** Whether it was reached through Tool Search's `tool_call`. */
  isDeferred: boolean;
  result: { id?: string; text: string; replace?(text: string): void };
}

/** Only these tools' arguments bear on a cut, and others', such as those of `write`, may be large. */
const ARGUMENTS_MATTER = /^(?:exec|read|web_fetch|browser|process|gateway|sessions_|tool_)/;

/** Anthropic's sign-in wants `Read`, and Tool Search's ids are `openclaw:core:read`. Another server's `read` is not it. */
const plainName = (name: unknown): string =>
  (typeof name === "string" ? name : "").toLowerCase().replace(/^openclaw:[^:]*:/, "");

export function toolOf(name: unknown, given: Json): Omit<Answered, "result"> {
  const tool = plainName(name);
  const args = typeof given === "string" ? ARGUMENTS_MATTER.test(tool) && tryParse(given) : given;
  if (tool !== "tool_call" || !isObject(args)) return { tool: tool || "unknown", args: args || {}, isDeferred: false };
  // The gateway also takes the tool's arguments beside its name.
  const nested = args.args ?? args.input;
  const inner = typeof nested === "string" ? tryParse(nested) : nested;
  const deferred = plainName(args.id ?? args.toolId ?? args.name) || tool;
  return { tool: deferred, args: { ...args, ...inner }, isDeferred: true };
}

export const answerOf = ({ name, args }: { name?: string; args?: Json }, result: Answered["result"]): Answered => ({
  ...toolOf(name, args),
  result,
});
