import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { newSite, snapshot } from "../support/site.ts";

const SETTINGS = { "llm-stream-guard.json": "{ watchdog: { mode: 'off' } }" };

test("the skill is put where agents load it, with its pages, and uninstall leaves no trace", async () => {
  const site = newSite();
  const before = snapshot(site.root);
  await site.guard(["deploy", "--skill"]);
  const folder = path.join(site.state, "skills/llm-stream-guard");
  const skill = site.read(path.join(folder, "SKILL.md"));
  expect(skill).toMatch(/^---\nname: llm-stream-guard\ndescription: .*\n---\n/);
  const pages = [...skill.matchAll(/\{baseDir\}\/skill\/([\w.]+)/g)].map(([, page]) => page);
  expect(pages.sort()).toEqual(fs.readdirSync(path.join(folder, "skill")));
  await site.guard(["uninstall"]);
  expect(snapshot(site.root)).toEqual(before);
});

test("a gateway's commands find safe_exec and safe_read by name", async () => {
  const site = newSite({ stateFiles: { ...SETTINGS, "package.json": '{ "type": "module" }' } });
  await site.guard(["deploy", "--skill"]);
  const command = "safe_exec seq 100000 | tail -1; safe_read ~/.openclaw/package.json";
  const SCRIPT = `console.log(String((await import("node:child_process")).execSync("${command}")))`;
  const env = { SCRIPT, PATH: `${path.dirname(process.execPath)}:/usr/bin:/bin` };
  const { all } = await site.node([path.join(site.app, "openclaw.mjs"), "gateway"], { env, input: "" });
  expect(all).toContain(`file kept for inspection: ${site.state}/llm-stream-guard/output/`);
  expect(all).toContain('1\t{ "type": "module" }');
});

test("a copy of the skill that the owner installed is neither replaced nor removed", async () => {
  const site = newSite({ stateFiles: { "skills/llm-stream-guard/SKILL.md": "mine" } });
  const before = snapshot(site.root);
  expect((await site.guard(["deploy", "--skill"])).stdout).toContain("Your own copy");
  await site.guard(["uninstall"]);
  expect(snapshot(site.root)).toEqual(before);
});

test("every setting that the skill suggests is a valid one", async () => {
  const suggested = [...fs.readFileSync("skill/tuning.md", "utf8").matchAll(/\| `(\w+: .*)` \|/g)];
  expect(suggested.length).toBeGreaterThan(3);
  for (const [, setting] of suggested) {
    const site = newSite({ stateFiles: { "llm-stream-guard.json": `{ ${setting} }` } });
    expect((await site.status()).settings.problems).toEqual([]);
  }
});
