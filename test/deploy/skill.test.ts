import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { newInstall, snapshot } from "../support/install.ts";

const SETTINGS = { "llm-stream-guard.json": "{ watchdog: { mode: 'off' } }" };

test("the skill is put where agents load it, with its pages, and uninstall leaves no trace", async () => {
  const install = newInstall();
  const before = snapshot(install.root);
  await install.guard(["deploy", "--skill"]);
  const folder = path.join(install.state, "skills/llm-stream-guard");
  const skill = install.read(path.join(folder, "SKILL.md"));
  expect(skill).toMatch(/^---\nname: llm-stream-guard\ndescription: .*\n---\n/);
  const pages = [...skill.matchAll(/\{baseDir\}\/skill\/([\w.]+)/g)].map(([, page]) => page);
  expect(pages.sort()).toEqual(fs.readdirSync(path.join(folder, "skill")));
  await install.guard(["uninstall"]);
  expect(snapshot(install.root)).toEqual(before);
});

test("a gateway's commands find safe_exec and safe_read by name", async () => {
  const install = newInstall({ stateFiles: { ...SETTINGS, "package.json": '{ "type": "module" }' } });
  await install.guard(["deploy", "--skill"]);
  const command = "safe_exec seq 100000 | tail -1; safe_read ~/.openclaw/package.json";
  const SCRIPT = `console.log(String((await import("node:child_process")).execSync("${command}")))`;
  const env = { SCRIPT, PATH: `${path.dirname(process.execPath)}:/usr/bin:/bin` };
  const { all } = await install.node([path.join(install.app, "openclaw.mjs"), "gateway"], { env, input: "" });
  expect(all).toContain(`file kept for inspection: ${install.state}/llm-stream-guard/output/`);
  expect(all).toContain('1\t{ "type": "module" }');
});

test("a copy of the skill that the owner installed is neither replaced nor removed", async () => {
  const install = newInstall({ stateFiles: { "skills/llm-stream-guard/SKILL.md": "mine" } });
  const before = snapshot(install.root);
  expect((await install.guard(["deploy", "--skill"])).stdout).toContain("Your own copy");
  await install.guard(["uninstall"]);
  expect(snapshot(install.root)).toEqual(before);
});

test("every setting that the skill suggests is a valid one", async () => {
  const suggested = [...fs.readFileSync("skill/tuning.md", "utf8").matchAll(/\| `(\w+: .*)` \|/g)];
  expect(suggested.length).toBeGreaterThan(3);
  for (const [, setting] of suggested) {
    const install = newInstall({ stateFiles: { "llm-stream-guard.json": `{ ${setting} }` } });
    expect((await install.status()).settings.problems).toEqual([]);
  }
});
