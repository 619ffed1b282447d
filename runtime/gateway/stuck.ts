// The stopping of stuck runs as the gateway has it: policy from the settings, and events in the audit log.
import type { ModelTarget, Pass } from "../../src/conversation/conversation.ts";
import { createStuckPass, type StuckPolicy } from "../../src/conversation/stuck/pass.ts";
import { gentlest } from "../../src/util/mode.ts";
import type { Context } from "../context/context.ts";
import { exceptionFor } from "./model-settings.ts";

/** Nothing where the layer is off. */
export function stuckPolicyFor(
  { settings, config, mode, audit, caller }: Context,
  target: ModelTarget,
): StuckPolicy | undefined {
  const { models, warnAfter, endAfter, mode: own } = settings().stuck;
  const exception = exceptionFor(models, target, config);
  const lowered = mode(gentlest(own, exception?.mode ?? "on"));
  return lowered === "off"
    ? undefined
    : {
        warnAfter,
        endAfter,
        isObserving: lowered === "observe",
        model: target.model,
        session: caller.session,
        onEvent: audit,
      };
}

/** Makes the function that gives one caller's pass. */
export function createStuck(): (context: Context) => Pass {
  const pass = createStuckPass();
  return (context) => (conversation) => {
    const policy = stuckPolicyFor(context, conversation.request);
    return policy ? pass(conversation, policy) : false;
  };
}
