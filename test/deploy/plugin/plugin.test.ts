import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { readGatewayConfig } from "../../../src/openclaw/config.ts";
import { writeFiles } from "../../support/folders.ts";
import { newInstall, PACKAGE, STOCK, snapshot } from "../../support/install.ts";

const pluginsOf = ({ state }) => readGatewayConfig(state, {}).plugins;
const ENTRY = { "llm-stream-guard": { enabled: true } };

test.each([
  ["no config", {}, { entries: ENTRY }],
  [
    "comments, a BOM and CRLF",
    { "openclaw.json": "\uFEFF// Mine.\r\n{\r\n  a: 1, // too\r\n}\r\n" },
    { entries: ENTRY },
  ],
  [
    "an allow list",
    { "openclaw.json": "{ plugins: { allow: ['x'] } }" },
    { allow: ["llm-stream-guard", "x"], entries: ENTRY },
  ],
  ["an empty allow list", { "openclaw.json": "{ plugins: { allow: [] } }" }, { allow: [], entries: ENTRY }],
  [
    "an included section",
    { "openclaw.json": "{ plugins: { $include: './parts/p.json5' } }", "parts/p.json5": "{ entries: { x: {} } }" },
    { entries: { ...ENTRY, x: {} } },
  ],
])("with %s the plugin is enabled, and uninstall leaves no trace", async (_, stateFiles, plugins) => {
  const install = newInstall({ stateFiles });
  const before = snapshot(install.root);
  expect((await install.guard(["deploy", "--plugin"])).stderr).toBe("");
  expect(pluginsOf(install)).toEqual(plugins);
  await install.guard(["uninstall"]);
  expect(snapshot(install.root)).toEqual(before);
});

test("the config is backed up for its owner alone, and their later edits outlast uninstall", async () => {
  const install = newInstall({ stateFiles: { "openclaw.json": "{\n  token: 'secret',\n}\n" } });
  const config = path.join(install.state, "openclaw.json");
  await install.guard(["deploy", "--plugin"]);
  expect(Object.values(snapshot(path.join(install.state, "llm-stream-guard/backups")))).toEqual([
    [0o100600, "{\n  token: 'secret',\n}\n"],
  ]);
  fs.writeFileSync(config, install.read(config).replace("'secret',", "'new', // changed"));
  await install.guard(["uninstall"]);
  expect(install.read(config)).toBe("{\n  token: 'new', // changed\n}\n");
});

test("--no-block leaves the install as it is, and needs the plugin", async () => {
  const install = newInstall();
  const stock = snapshot(install.app);
  expect((await install.guard(["deploy", "--no-block"])).stderr).toContain("Add --plugin");
  await install.guard(["deploy", "--no-block", "--plugin"]);
  expect([snapshot(install.app), (await install.status()).ok]).toEqual([stock, true]);
});

test("a symlinked config stays a link", async () => {
  const install = newInstall({ stateFiles: { "dotfiles/claw.json5": "{}" } });
  fs.symlinkSync("dotfiles/claw.json5", path.join(install.state, "openclaw.json"));
  await install.guard(["deploy", "--plugin"]);
  expect(install.read(path.join(install.state, "dotfiles/claw.json5"))).toContain("llm-stream-guard");
});

test.each([
  ["{ plugins: { enabled: false } }", "plugins.enabled is false"],
  ["{ plugins: { deny: ['llm-stream-guard'] } }", "plugins.deny names it"],
])("the owner's %s is not overruled, but pointed out", async (config, obstacle) => {
  const install = newInstall({ stateFiles: { "openclaw.json": config } });
  expect((await install.guard(["deploy", "--plugin"])).stdout).toContain(obstacle);
  expect((await install.status()).problems).toMatchObject([{ text: expect.stringContaining(obstacle) }]);
});

test("after an update the plugin guards alone, and a plain deploy refreshes it", async () => {
  const install = newInstall();
  await install.guard(["deploy", "--plugin"]);
  writeFiles(install.app, STOCK);
  fs.rmSync(path.join(install.app, "llm_stream_guard"), { recursive: true });
  expect(await install.status()).toMatchObject({ ok: true });
  writeFiles(install.state, { "extensions/llm-stream-guard/dist/runtime/layers.cjs": "// older" });
  expect(await install.status()).toMatchObject({ ok: false, plugin: { files: "outdated" } });
  await install.guard(["deploy"]);
  expect(await install.status()).toMatchObject({ ok: true, plugin: { files: "current" } });
});

test.each([
  [["--no-block"], /^it is disabled, so the guard is off .*openclaw plugins enable llm-stream-guard$/],
  [[], /^it is disabled, but the block still loads the guard/],
])(
  "a plugin that its owner has disabled stays so after a deploy with %j, and status says only that",
  async (flags, said) => {
    const config = "{ plugins: { entries: { 'llm-stream-guard': { enabled: false } } } }";
    const install = newInstall({
      stateFiles: { "openclaw.json": config, "llm-stream-guard.json": "{ watchdog: { mode: 'off' } }" },
    });
    expect((await install.guard(["deploy", "--plugin", ...flags])).stdout).toMatch(
      /enabled is not true.*plugins enable/s,
    );
    await install.start();
    expect((await install.status()).problems.map(({ text, next }) => `${text} ${next}`)).toEqual([
      expect.stringMatching(said),
    ]);
  },
);

test.each([
  ["{}", true],
  ["{ plugins: { allow: ['x'] } }", false],
])("with the config %s, that the security audit will mind is told: %s", async (config, isTold) => {
  const install = newInstall({ stateFiles: { "openclaw.json": config } });
  for (const args of [
    ["deploy", "--plugin"],
    ["status", "--verbose"],
  ])
    expect(/security audit.*plugins.allow to \["llm-stream-guard"/s.test((await install.guard(args)).stdout)).toBe(
      isTold,
    );
});

const PROJECT = "npm/projects/llm-stream-guard";
const GENERATION = `${PROJECT}__openclaw-generation__g-a079a256f04fd1e5/node_modules/llm-stream-guard`;

test.each([
  ["a link", "../clone", ["~/clone"], "update and build"],
  ["a folder of plugins", "../all/clone", ["~/gone", "~/all"], "update and build"],
  ["npm-pack:, the second time", GENERATION, [], "npm-pack:TARBALL"],
  ["npm-pack: on an earlier release", "npm/node_modules/llm-stream-guard", [], "npm-pack:TARBALL"],
])("a plugin that OpenClaw installed by %s is found, and never written to", async (_, place, paths, advice) => {
  const install = newInstall({
    stateFiles: {
      "openclaw.json": JSON.stringify({ plugins: { load: { paths }, entries: ENTRY } }),
      [`${PROJECT}/node_modules/llm-stream-guard/openclaw.plugin.json`]: '{ "id": "llm-stream-guard" }',
      [`${PROJECT}/.openclaw-retained-npm-installs/one.json`]: "{}",
    },
  });
  const folder = path.join(install.state, place);
  for (const name of ["dist", "skill", "SKILL.md", "openclaw.plugin.json", "package.json"])
    fs.cpSync(path.join(PACKAGE, name), path.join(folder, name), { recursive: true });
  expect(await install.status()).toMatchObject({ ok: true, plugin: { files: "current", folder } });

  writeFiles(folder, { "dist/runtime/layers.cjs": "// older" });
  const before = snapshot(install.home);
  expect((await install.guard(["status"])).stdout).toContain(advice);
  expect((await install.guard(["deploy", "--plugin", "--no-block"])).stdout).toMatch(
    new RegExp(`outdated.*${advice}.*\nNothing was changed.$`, "s"),
  );
  expect(await install.guard(["uninstall"])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("openclaw plugins uninstall llm-stream-guard"),
  });
  expect(snapshot(install.home)).toEqual(before);
});
