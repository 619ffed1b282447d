import { expect, test } from "vitest";
import { createContext } from "../../../runtime/context/context.ts";
import { settingsForModel } from "../../../src/layers/host.ts";
import { temporaryFolder } from "../../support/folders.ts";

function modeOf(settings, request, caller = {}) {
  const state = temporaryFolder({ "llm-stream-guard.json": JSON.stringify(settings) });
  const context = createContext(state, { failOpen: (_, action) => action() }).for(caller);
  const target = { url: new URL("https://models.example/v1"), ...request };
  return settingsForModel(context, context.settings().stuck, target).mode;
}

const MODELS = {
  stuck: {
    models: [
      { match: "ollama/*", mode: "observe" },
      { match: "big-*", mode: "off" },
    ],
  },
};

test.each([
  [{}, { model: "m" }, "on"],
  [{ stuck: { mode: "off" } }, { model: "m" }, "off"],
  [{ mode: "observe" }, { model: "m" }, "observe"],
  [{ breaker: { mode: "off" }, caps: { mode: "off" } }, { model: "m" }, "on"],
  [MODELS, { model: "m", url: new URL("http://127.0.0.1:11434/api/chat") }, "observe"],
  [MODELS, { model: "m", provider: "ollama" }, "observe"],
  [MODELS, { model: "big-1" }, "off"],
  [MODELS, { model: "m" }, "on"],
  [{ stuck: { mode: "observe", models: [{ match: "*", mode: "on" }] } }, { model: "m" }, "observe"],
])("%j makes %j %s", (settings, request, mode) => {
  expect(modeOf(settings, request)).toBe(mode);
});

test("an agent can have a mode of its own", () => {
  const settings = { agents: [{ match: "coder", stuck: { mode: "off" } }] };
  expect(["coder", "main"].map((agent) => modeOf(settings, { model: "m" }, { agent }))).toEqual(["off", "on"]);
});
