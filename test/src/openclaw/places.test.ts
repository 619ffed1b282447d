import path from "node:path";
import { expect, test } from "vitest";
import { readCommandLine } from "../../../src/openclaw/command-line.ts";
import { namesOf } from "../../../src/openclaw/models.ts";
import { findState } from "../../../src/openclaw/paths.ts";
import { findWorkspace } from "../../../src/openclaw/workspaces.ts";
import { modeFromEnv } from "../../../src/settings/environment.ts";
import { wildcard } from "../../../src/util/wildcard.ts";
import { temporaryFolder } from "../../support/folders.ts";

test.each([
  ["gateway", true, undefined],
  ["gateway run --port 18789 --force", true, undefined],
  ["--profile work gateway --token run", true, "work"],
  ["--dev gateway", true, "dev"],
  ["gateway --dev", true, undefined],
  ["gateway status --profile=work", false, "work"],
  ["gateway --help", false, undefined],
  ["message send gateway", false, undefined],
])("openclaw %s", (line, runsGateway, profile) => {
  expect(readCommandLine(line.split(" "))).toEqual({ runsGateway, profile });
});

test.each([
  [{}, undefined, "/h/.openclaw"],
  [{ OPENCLAW_HOME: "~/svc" }, "work", "/h/svc/.openclaw-work"],
  [{ OPENCLAW_HOME: "undefined" }, "Default", "/h/.openclaw"],
  [{ OPENCLAW_STATE_DIR: " ~/state " }, "work", "/h/state"],
  [{ OPENCLAW_STATE_DIR: "/h/.openclaw-a", OPENCLAW_PROFILE: "a" }, "b", "/h/.openclaw-b"],
])("the state folder for %j and profile %s", (env, profile, state) => {
  expect(findState({ HOME: "/h", ...env }, profile)).toBe(state);
});

test.each([
  ["{}", {}, "STATE/workspace"],
  ["{ broken", { OPENCLAW_WORKSPACE_DIR: "/w" }, "/w"],
  ["{ agents: { defaults: { workspace: '~/d' } } }", { OPENCLAW_WORKSPACE_DIR: "/w" }, "/h/d"],
  ["{ agents: { list: [{ id: 'a', workspace: '/a' }, { id: 'b', default: true, workspace: '/b' }] } }", {}, "/b"],
  ["{ agents: { $include: './agents.json5' } }", {}, "/included"],
])("the workspace for %s", (config, env, workspace) => {
  const state = temporaryFolder({
    "openclaw.json": config,
    "agents.json5": "{ entries: { main: { workspace: '/included' } } }",
  });
  expect(findWorkspace(state, { HOME: "/h", ...env })).toBe(path.normalize(workspace.replace("STATE", state)));
});

test("the variable switches the guard down in any spelling", () => {
  const modes = [undefined, " OFF ", "0", "Observe", "obsrve", "on"].map((value) =>
    modeFromEnv({ LLM_STREAM_GUARD: value }),
  );
  expect(modes).toEqual(["on", "off", "off", "observe", "observe", "on"]);
});

test.each([
  ["Qwen*", "qwen3:8b", "http://127.0.0.1:11434/api/chat", true],
  ["ollama/*:8b", "qwen3:8b", "http://127.0.0.1:11434/api/chat", true],
  ["lab/*", "glm-5", "http://127.0.0.1:8000/v1/chat/completions", true],
  ["lab/*", "glm-5", "http://127.0.0.1:8001/v1/chat/completions", false],
  ["anthropic/claude-*", "claude-x", "https://api.anthropic.com/v1/messages", true],
  ["gpt-5", "gpt-5-mini", "https://api.openai.com/v1/responses", false],
  ["a*a", "a", "http://127.0.0.1/", false],
  ["gpt-4.1", "gpt-401", "http://127.0.0.1/", false],
])("the pattern %s and the model %s at %s", (pattern, model, url, expected) => {
  const config = { models: { providers: { lab: { baseUrl: "http://127.0.0.1:8000/v1/" } } } };
  expect(namesOf(model, new URL(url), config).some(wildcard(pattern))).toBe(expected);
});
