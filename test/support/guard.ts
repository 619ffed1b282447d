// The gateway's guard with all its layers, on a host that collects what it is told.
import { onTestFinished } from "vitest";
import { createGuard } from "../../src/layers/index.ts";
import { parseSettings } from "../../src/settings/parse.ts";
import { privateOutput } from "../../src/store/output.ts";
import { gentlest } from "../../src/util/mode.ts";
import { temporaryFolder } from "./folders.ts";

/** `layers` follow the guard's own. A fault fails the test, unless it `expectsFaults`. */
export function guardWith({ settings: given = {}, layers = [], trigger = "person", caller = {}, expectsFaults } = {}) {
  const { settings, problems } = parseSettings(JSON.stringify(given));
  if (problems.length > 0) throw new Error(problems[0].cause);
  const [state, events, faults, cutReplies] = [temporaryFolder(), [], [], []];
  const store = privateOutput(state, settings.caps.logs);
  const host = {
    contextFor: (whose) => ({
      state,
      caller: whose,
      settings: () => settings,
      config: () => ({}),
      variables: () => [],
      mode: (own) => gentlest(settings.mode, own),
      audit: (event) => events.push(event),
    }),
    findOrigin: () => ({ caller, trigger }),
    outputStore: () => store,
    privateStore: () => store,
    onCutReply: (eventIds) => cutReplies.push(eventIds),
    fault: (_, error) => faults.push(error),
  };
  onTestFinished(({ expect }) => expectsFaults || expect(faults).toEqual([]));
  const outcomes = () => events.map(({ event, outcome = event }) => outcome);
  return { guard: createGuard(host, ...layers), host, events, faults, cutReplies, outcomes };
}
