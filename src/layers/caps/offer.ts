// Adds the guard's arguments to the tools that a request offers. The gateway passes over arguments it doesn't know.

import { isObject, type Json, listOf } from "../../json/json.ts";
import { TAKES_EXCLUDE, TAKES_SAFE_LIMIT } from "../../openclaw/results/rules.ts";
import { usualEntries } from "../../settings/cap-limits.ts";
import type { CapSettings } from "../../settings/caps.ts";
import { isExempt } from "../../settings/caps.ts";
import type { OfferedTool } from "../../turn/message.ts";

/** One type and no bounds: the part of JSON Schema that every provider's strict mode takes. */
function argumentFor(tool: string, caps: CapSettings): [name: string, schema: Json] | undefined {
  const { previewBytes, sessions } = caps;
  if (TAKES_EXCLUDE.includes(tool)) {
    const description = `Normally false. If true, a result over ${previewBytes} bytes goes to a file, and you get its path and a preview.`;
    return ["excludeFromContext", { type: "boolean", description }];
  }
  const description = `How many of the newest entries to show: normally ${usualEntries(caps)}, at most ${sessions.maxEntries}.`;
  return TAKES_SAFE_LIMIT.includes(tool) ? ["safeLimit", { type: "integer", description }] : undefined;
}

function addArgument({ definition, schema }: OfferedTool, [name, added]: [string, Json]): boolean {
  if (!isObject(schema?.properties) || name in schema.properties || "code" in schema.properties) return false;
  // A strict schema is closed for the provider's sake. Any other is closed because the gateway would refuse more.
  if (schema.additionalProperties === false && definition.strict !== true) return false;
  schema.properties[name] = { ...added, type: schema.type === "OBJECT" ? added.type.toUpperCase() : added.type };
  if (definition.strict === true) schema.required = [...listOf(schema.required), name];
  return true;
}

/** The tools behind Tool Search have no schema in the request. */
function mentionArguments({ definition }: OfferedTool, { sessions }: CapSettings): boolean {
  if (typeof definition.description !== "string" || definition.description.includes("excludeFromContext")) return false;
  definition.description +=
    " In args, web_fetch also takes excludeFromContext: true (a long result goes to a file, with a preview)," +
    ` and sessions_history and sessions_list take safeLimit (entries shown, up to ${sessions.maxEntries}).`;
  return true;
}

/** Returns whether it has changed any tool. */
export function offerArguments(tools: OfferedTool[], caps: CapSettings): boolean {
  const changed = tools.filter((tool) => {
    const name = String(tool.definition.name).toLowerCase();
    if (name === "tool_call") return mentionArguments(tool, caps);
    const added = isExempt(caps, name) ? undefined : argumentFor(name, caps);
    return added && addArgument(tool, added);
  });
  return changed.length > 0;
}
