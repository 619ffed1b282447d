import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { writeFiles } from "../support/folders.ts";
import { CLI, newSite, STOCK, snapshot } from "../support/site.ts";

const ENTRIES = Object.keys(STOCK);
const isRoot = process.getuid() === 0;
const NOBODY = 65534;

test.each([
  ["LF", STOCK],
  ["CRLF", Object.fromEntries(ENTRIES.map((name) => [name, STOCK[name].replaceAll("\n", "\r\n")]))],
])("both entry points are guarded before their imports, and uninstall leaves no trace: %s", async (_, files) => {
  const site = newSite({ files });
  const before = snapshot(site.root);
  expect((await site.guard(["deploy"])).stdout).toMatch(/Backed up.*deploy --plugin.*openclaw gateway restart/s);
  for (const entry of ENTRIES) expect((await site.run(entry)).all).toBe("guarded");
  expect((await site.guard(["uninstall"])).exitCode).toBe(0);
  expect(snapshot(site.root)).toEqual(before);
});

test("a dry run and a second deploy change nothing", async () => {
  const site = newSite();
  const stock = snapshot(site.root);
  expect((await site.guard(["deploy", "--dry-run", "--plugin", "--skill"])).stdout).toContain("Would add the block");
  expect(snapshot(site.root)).toEqual(stock);
  await site.guard(["deploy", "--plugin", "--skill"]);
  const deployed = snapshot(site.root);
  expect((await site.guard(["deploy", "--plugin", "--skill"])).stdout).toContain("Nothing was changed");
  expect(snapshot(site.root)).toEqual(deployed);
});

test("an entry that is hard-linked into a store is replaced, not written through", async () => {
  const site = newSite();
  fs.linkSync(path.join(site.app, "openclaw.mjs"), path.join(site.root, "store"));
  await site.guard(["deploy"]);
  expect(site.read(path.join(site.root, "store"))).toBe(STOCK["openclaw.mjs"]);
});

test("the five newest backups of an entry are kept", async () => {
  const site = newSite();
  for (let build = 1; build <= 7; build++) {
    writeFiles(site.app, { "openclaw.mjs": `build(${build});\n` });
    await site.guard(["deploy"]);
  }
  const backups = fs
    .readdirSync(path.join(site.app, "llm_stream_guard/backups"))
    .filter((name) => /^openclaw/.test(name));
  expect(backups.sort().map((name) => site.read(`llm_stream_guard/backups/${name}`))).toEqual(
    [3, 4, 5, 6, 7].map((build) => `build(${build});\n`),
  );
});

test("the earlier guard's block and files go, and its running watchdog is named but left", async () => {
  const block =
    '\n// [LLM_STREAM_GUARD_START]\nawait import("./dist/llm_stream_guard/old.js");\n// [LLM_STREAM_GUARD_END]\n';
  const site = newSite({
    files: { "openclaw.mjs": STOCK["openclaw.mjs"] + block, "dist/llm_stream_guard/old.js": "" },
  });
  const watchdog = site.node(["-e", "process.stdin.resume()", "host-resource-watchdog.py"], { argv0: "python3" });
  const { stdout } = await site.guard(["deploy"]);
  watchdog.stdin.end();
  expect((await watchdog).exitCode).toBe(0);
  expect(stdout).toMatch(new RegExp(`still running. Stop it: kill.* ${watchdog.pid}\\b`));
  expect(fs.readdirSync(path.join(site.app, "dist"))).toEqual(["index.js", "main.js"]);
  expect((await site.run("openclaw.mjs")).all).toBe("guarded");
  await site.guard(["uninstall"]);
  expect(site.read("openclaw.mjs")).toBe(STOCK["openclaw.mjs"]);
});

describe("a refusal changes nothing, and gives the cause and the next command", () => {
  async function refusal(site, args, options) {
    const before = snapshot(site.root);
    const { exitCode, stderr } = await site.guard(args, options);
    expect(exitCode).toBe(1);
    expect(snapshot(site.root)).toEqual(before);
    return stderr;
  }

  test.each([
    ["run(;\n", /index.js doesn't parse.*\n.*node --check/],
    ["// [LLM_STREAM_GUARD_START]\nrun();\n", /index.js has .* on line 1 without.*\nDelete that block/],
    [Buffer.from("run('\xe9');", "latin1"), /not UTF-8.*\n.*openclaw@2026.3.28/],
  ])("for the entry %s", async (text, message) => {
    expect(await refusal(newSite({ files: { "dist/index.js": text } }), ["deploy"])).toMatch(message);
  });

  test("for a config that doesn't parse", async () => {
    const site = newSite({ stateFiles: { "openclaw.json": "{ gateway: " } });
    expect(await refusal(site, ["deploy", "--plugin"])).toMatch(
      /openclaw.json can't be edited.*1:12\n.*config validate/,
    );
  });

  test.runIf(isRoot)("for --plugin under sudo", async () => {
    const stderr = await refusal(newSite(), ["deploy", "--plugin"], { env: { SUDO_USER: "ann" } });
    expect(stderr).toContain("without sudo");
  });
});

describe("with an install that the user can't write", () => {
  /** Root may write anywhere, so the command gives that up once it is loaded. */
  function asUser(site) {
    const drop = `import fs from "node:fs"; const { statSync } = fs;
      fs.statSync = (...args) => { process.setuid(${NOBODY}); return statSync(...args); };`;
    const copy = path.join(site.root, "guard");
    for (const name of ["dist", "skill", "SKILL.md"]) {
      fs.cpSync(path.join(CLI, "../..", name), path.join(copy, name), { recursive: true });
    }
    fs.symlinkSync(path.join(CLI, "../../node_modules"), path.join(copy, "node_modules"));
    writeFiles(copy, { "package.json": '{ "type": "module" }' });
    fs.chmodSync(site.root, 0o755);
    if (isRoot) fs.chownSync(site.state, NOBODY, NOBODY);
    const flags = isRoot ? ["--import", `data:text/javascript,${encodeURIComponent(drop)}`] : [];
    return async (...args) => {
      fs.chmodSync(site.app, 0o555);
      const result = await site.node([...flags, path.join(copy, "dist/cli.js"), ...args]);
      fs.chmodSync(site.app, 0o755);
      return result;
    };
  }

  test("deploy prints a sudo command that works, and that leaves the home folder alone", async () => {
    const site = newSite();
    const home = snapshot(site.home);
    const { exitCode, stderr } = await asUser(site)("deploy");
    expect([exitCode, site.read("openclaw.mjs")]).toEqual([1, STOCK["openclaw.mjs"]]);
    const [, command] = stderr.match(/No permission to write to .*\nRun: sudo (.*)/);
    await site.node(["-e", "child_process.execSync(process.argv[1])", command], {
      env: { SUDO_USER: "ann", OPENCLAW_APP_DIR: "" },
    });
    expect((await site.run("dist/index.js")).all).toBe("guarded");
    expect(snapshot(site.home)).toEqual(home);
  });

  test("the plugin is deployed, reported and removed alone", async () => {
    const site = newSite();
    const guard = asUser(site);
    const before = snapshot(site.root);
    expect((await guard("deploy", "--plugin")).stdout).toContain("the plugin guards alone");
    expect((await guard("status")).exitCode).toBe(0);
    expect((await guard("uninstall")).exitCode).toBe(0);
    expect(snapshot(site.root)).toEqual(before);
  });
});

test("a profile has its own plugin and its own restart command", async () => {
  const site = newSite();
  expect((await site.guard(["deploy", "--plugin", "--profile", "work"])).stdout).toContain(
    "--profile work gateway restart",
  );
  expect(fs.readdirSync(site.state)).toEqual([]);
  expect(fs.readdirSync(`${site.state}-work/extensions`)).toEqual(["llm-stream-guard"]);
});

test("records stay after uninstall, and go with --purge, but the owner's own files never do", async () => {
  const incidents = "workspace/memory/core/incidents";
  const own = { "llm-stream-guard.json": "{}", [`${incidents}/my-notes.md`]: "mine" };
  const site = newSite({ stateFiles: own });
  const before = snapshot(site.root);
  await site.guard(["deploy"]);
  writeFiles(site.state, {
    "llm-stream-guard/audit.jsonl": "",
    [`${incidents}/2026-01-31T10-00-00.000Z-poison-pill.md`]: "",
  });
  expect((await site.guard(["uninstall"])).stdout).toContain("add --purge");
  expect(fs.readdirSync(path.join(site.state, incidents))).toHaveLength(2);
  await site.guard(["uninstall", "--purge"]);
  expect(snapshot(site.root)).toEqual(before);
});
