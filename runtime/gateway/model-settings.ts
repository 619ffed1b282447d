import type { ModelTarget } from "../../src/conversation/conversation.ts";
import { namesOf } from "../../src/openclaw/models.ts";
import { wildcard } from "../../src/util/wildcard.ts";
import type { Context } from "../context/context.ts";

/** The first of a layer's `models` that matches. */
export function exceptionFor<T extends { match: string }>(
  models: T[],
  { model, url, provider }: ModelTarget,
  config: Context["config"],
): T | undefined {
  const names = model && models.length > 0 ? namesOf(model, url, config(), provider) : [];
  return models.find(({ match }) => names.some(wildcard(match)));
}
