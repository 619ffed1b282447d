import fs from "node:fs";
import path from "node:path";
import JSON5 from "json5";
import { expect, onTestFinished, test, vi } from "vitest";
import { liveGatewayConfig } from "../../../src/openclaw/config.ts";
import { confinementOf, workspaceOf } from "../../../src/openclaw/workspaces.ts";
import { temporaryFolder, writeFiles } from "../../support/folders.ts";

function setupWith(config, ...folders) {
  const state = temporaryFolder();
  for (const folder of folders) fs.mkdirSync(path.join(state, folder), { recursive: true });
  return { state, config, env: { HOME: state } };
}

test.each([
  [{ list: [{ id: "main" }, { id: "Coder", workspace: "~/code" }] }, [], "code"],
  [{ list: [{ id: "main" }, { id: "coder" }] }, [], "workspace-coder"],
  [{ entries: { main: {}, coder: { default: true } } }, ["workspace-coder"], "workspace"],
  [{ defaults: { workspace: "~/all" }, entries: { main: {}, coder: {} } }, [], "all/coder"],
  [
    { defaults: { workspace: "~/all" }, list: [{ id: "main" }, { id: "coder" }] },
    ["workspace-coder"],
    "workspace-coder",
  ],
])("with %j and the folders %j, coder works in %s", (agents, folders, workspace) => {
  const setup = setupWith({ agents }, ...folders);
  expect(workspaceOf(setup, "coder")).toBe(path.join(setup.state, workspace));
});

const group = { agent: "coder", session: "agent:coder:telegram:group:7" };
// The name that 2026.3.28 and 2026.6.6 give to the sandbox of `agent:main`.
const SANDBOX = "sandboxes/agent-main-f331f052";

test.each([
  [{}, group, undefined],
  [{ tools: { fs: { workspaceOnly: true } } }, group, "workspace-coder"],
  [{ tools: { fs: { workspaceOnly: true } } }, {}, undefined],
  [{ sandbox: { mode: "all", workspaceAccess: "rw" } }, group, "workspace-coder"],
  [{ sandbox: { mode: "all" } }, { agent: "main" }, SANDBOX],
  [{ sandbox: { mode: "non-main" } }, { agent: "main", session: "agent:main:slack:channel:1" }, SANDBOX],
  [{ sandbox: { mode: "non-main" } }, { agent: "main", session: "agent:main:main" }, undefined],
  [{ sandbox: { mode: "non-main" } }, { agent: "main" }, undefined],
  [{ sandbox: { mode: "all", scope: "session" } }, { agent: "main" }, undefined],
])("under %j, %j is kept to %s", (own, caller, folder) => {
  const setup = setupWith({ agents: { entries: { main: { default: true, ...own }, coder: own } } }, SANDBOX);
  expect(confinementOf(setup, caller)).toBe(folder && path.join(setup.state, folder));
});

test("the config is parsed once for each change, of an included file too, and a broken one changes nothing", () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  const parse = vi.spyOn(JSON5, "parse");
  onTestFinished(() => {
    vi.useRealTimers();
    parse.mockRestore();
  });
  const state = temporaryFolder();
  writeFiles(state, { "openclaw.json": '{ a: { $include: "a.json" } }', "a.json": "{ n: 1 }" });
  const config = liveGatewayConfig(state, {});
  const later = () => vi.advanceTimersByTime(2000) && config().a.n;
  expect([later(), later(), later(), parse.mock.calls.length]).toEqual([1, 1, 1, 2]);
  writeFiles(state, { "a.json": "{ n: 22 }" });
  expect(later()).toBe(22);
  writeFiles(state, { "a.json": "{ n: " });
  expect(later()).toBe(22);
});
