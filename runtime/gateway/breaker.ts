// The stream breaker as the gateway has it: policy from the settings, and records in the store.

import { keepText } from "../../src/store/output.ts";
import type { Guard } from "../../src/transport/guard.ts";
import { gentlest } from "../../src/util/mode.ts";
import type { Context } from "../context/context.ts";
import { privateStore } from "../context/output-store.ts";
import { tidyChats } from "./chat.ts";
import { exceptionFor } from "./model-settings.ts";
import type { Runtime } from "./runtime.ts";

/** Makes the function that gives one caller's breaker. */
export function createBreaker(runtime: Runtime): (context: Context) => Omit<Guard, "passesFor"> {
  const tidy = tidyChats(runtime);
  return ({ state, settings, config, mode, audit }) => ({
    hidesFiles: true,
    policyFor(target) {
      const { models, preset, ratio, retries, mode: own } = settings().breaker;
      const exception = exceptionFor(models, target, config);
      const lowered = mode(gentlest(own, exception?.mode ?? "on"));
      return { mode: lowered, preset: exception?.preset ?? preset, ratio, retries };
    },
    keep: (channel, text) => keepText(privateStore({ state, settings }), `cut-${channel}`, text).file,
    onEvent(event) {
      audit(event);
      tidy(event);
    },
    onSilence: audit,
    onFault: (error) => runtime.fault("the stream breaker", error),
  });
}
