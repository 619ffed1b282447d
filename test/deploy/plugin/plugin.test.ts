import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { readGatewayConfig } from "../../../src/settings/gateway-config.ts";
import { writeFiles } from "../../support/folders.ts";
import { newSite, STOCK, snapshot } from "../../support/site.ts";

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
  const site = newSite({ stateFiles });
  const before = snapshot(site.root);
  expect((await site.guard(["deploy", "--plugin"])).stderr).toBe("");
  expect(pluginsOf(site)).toEqual(plugins);
  await site.guard(["uninstall"]);
  expect(snapshot(site.root)).toEqual(before);
});

test("the config is backed up for its owner alone, and their later edits outlast uninstall", async () => {
  const site = newSite({ stateFiles: { "openclaw.json": "{\n  token: 'secret',\n}\n" } });
  const config = path.join(site.state, "openclaw.json");
  await site.guard(["deploy", "--plugin"]);
  expect(Object.values(snapshot(path.join(site.state, "llm-stream-guard/backups")))).toEqual([
    [0o100600, "{\n  token: 'secret',\n}\n"],
  ]);
  fs.writeFileSync(config, site.read(config).replace("'secret',", "'new', // changed"));
  await site.guard(["uninstall"]);
  expect(site.read(config)).toBe("{\n  token: 'new', // changed\n}\n");
});

test("--no-block leaves the install as it is, and needs the plugin", async () => {
  const site = newSite();
  const stock = snapshot(site.app);
  expect((await site.guard(["deploy", "--no-block"])).stderr).toContain("Add --plugin");
  await site.guard(["deploy", "--no-block", "--plugin"]);
  expect([snapshot(site.app), (await site.status()).ok]).toEqual([stock, true]);
});

test("a symlinked config stays a link", async () => {
  const site = newSite({ stateFiles: { "dotfiles/claw.json5": "{}" } });
  fs.symlinkSync("dotfiles/claw.json5", path.join(site.state, "openclaw.json"));
  await site.guard(["deploy", "--plugin"]);
  expect(site.read(path.join(site.state, "dotfiles/claw.json5"))).toContain("llm-stream-guard");
});

test.each([
  ["{ plugins: { enabled: false } }", "plugins.enabled is false"],
  ["{ plugins: { deny: ['llm-stream-guard'] } }", "plugins.deny names it"],
  ["{ plugins: { entries: { 'llm-stream-guard': { enabled: false } } } }", "enabled is not true"],
])("the owner's %s is not overruled, but pointed out", async (config, obstacle) => {
  const site = newSite({ stateFiles: { "openclaw.json": config } });
  expect((await site.guard(["deploy", "--plugin"])).stdout).toContain(obstacle);
  expect((await site.status()).problems).toMatchObject([{ text: expect.stringContaining(obstacle) }]);
});

test("after an update the plugin guards alone, and a plain deploy refreshes it", async () => {
  const site = newSite();
  await site.guard(["deploy", "--plugin"]);
  writeFiles(site.app, STOCK);
  fs.rmSync(path.join(site.app, "llm_stream_guard"), { recursive: true });
  expect(await site.status()).toMatchObject({ ok: true });
  writeFiles(site.state, { "extensions/llm-stream-guard/layers.cjs": "// older" });
  expect(await site.status()).toMatchObject({ ok: false, plugin: { files: "outdated" } });
  await site.guard(["deploy"]);
  expect(await site.status()).toMatchObject({ ok: true, plugin: { files: "current" } });
});
