import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { writeFiles } from "../support/folders.ts";
import { CLI, newInstall, STOCK, snapshot } from "../support/install.ts";

const ENTRIES = Object.keys(STOCK);
const isRoot = process.getuid() === 0;
const NOBODY = 65534;

test.each([
  ["LF", STOCK],
  ["CRLF", Object.fromEntries(ENTRIES.map((name) => [name, STOCK[name].replaceAll("\n", "\r\n")]))],
])("both entry points are guarded before their imports, and uninstall leaves no trace: %s", async (_, files) => {
  const install = newInstall({ files });
  const before = snapshot(install.root);
  expect((await install.guard(["deploy"])).stdout).toMatch(/Backed up.*deploy --plugin.*openclaw gateway restart/s);
  for (const entry of ENTRIES) expect((await install.run(entry)).all).toBe("guarded");
  expect((await install.guard(["uninstall"])).exitCode).toBe(0);
  expect(snapshot(install.root)).toEqual(before);
});

test("a dry run and a second deploy change nothing", async () => {
  const install = newInstall();
  const stock = snapshot(install.root);
  expect((await install.guard(["deploy", "--dry-run", "--plugin", "--skill"])).stdout).toContain("Would add the block");
  expect(snapshot(install.root)).toEqual(stock);
  await install.guard(["deploy", "--plugin", "--skill"]);
  const deployed = snapshot(install.root);
  expect((await install.guard(["deploy", "--plugin", "--skill"])).stdout).toContain("Nothing was changed");
  expect(snapshot(install.root)).toEqual(deployed);
});

test("an entry that is hard-linked into a store is replaced, not written through", async () => {
  const install = newInstall();
  fs.linkSync(path.join(install.app, "openclaw.mjs"), path.join(install.root, "store"));
  await install.guard(["deploy"]);
  expect(install.read(path.join(install.root, "store"))).toBe(STOCK["openclaw.mjs"]);
});

test("the five newest backups of an entry are kept", async () => {
  const install = newInstall();
  for (let build = 1; build <= 7; build++) {
    writeFiles(install.app, { "openclaw.mjs": `build(${build});\n` });
    await install.guard(["deploy"]);
  }
  const backups = fs
    .readdirSync(path.join(install.app, "llm_stream_guard/backups"))
    .filter((name) => /^openclaw/.test(name));
  expect(backups.sort().map((name) => install.read(`llm_stream_guard/backups/${name}`))).toEqual(
    [3, 4, 5, 6, 7].map((build) => `build(${build});\n`),
  );
});

test("the earlier guard's block and files go, and its running watchdog is named but left", async () => {
  const block =
    '\n// [LLM_STREAM_GUARD_START]\nawait import("./dist/llm_stream_guard/old.js");\n// [LLM_STREAM_GUARD_END]\n';
  const install = newInstall({
    files: { "openclaw.mjs": STOCK["openclaw.mjs"] + block, "dist/llm_stream_guard/old.js": "" },
  });
  const watchdog = install.node(["-e", "process.stdin.resume()", "host-resource-watchdog.py"], { argv0: "python3" });
  const { stdout } = await install.guard(["deploy"]);
  watchdog.stdin.end();
  expect((await watchdog).exitCode).toBe(0);
  expect(stdout).toMatch(new RegExp(`still running. Stop it: kill.* ${watchdog.pid}\\b`));
  expect(fs.readdirSync(path.join(install.app, "dist"))).toEqual(["index.js", "main.js"]);
  expect((await install.run("openclaw.mjs")).all).toBe("guarded");
  await install.guard(["uninstall"]);
  expect(install.read("openclaw.mjs")).toBe(STOCK["openclaw.mjs"]);
});

describe("a refusal changes nothing, and gives the cause and the next command", () => {
  async function refusal(install, args, options) {
    const before = snapshot(install.root);
    const { exitCode, stderr } = await install.guard(args, options);
    expect(exitCode).toBe(1);
    expect(snapshot(install.root)).toEqual(before);
    return stderr;
  }

  test.each([
    ["run(;\n", /index.js doesn't parse.*\n.*node --check/],
    ["// [LLM_STREAM_GUARD_START]\nrun();\n", /index.js has .* on line 1 without.*\nDelete that block/],
    [Buffer.from("run('\xe9');", "latin1"), /not UTF-8.*\n.*openclaw@2026.3.28/],
  ])("for the entry %s", async (text, message) => {
    expect(await refusal(newInstall({ files: { "dist/index.js": text } }), ["deploy"])).toMatch(message);
  });

  test("for a config that doesn't parse", async () => {
    const install = newInstall({ stateFiles: { "openclaw.json": "{ gateway: " } });
    expect(await refusal(install, ["deploy", "--plugin"])).toMatch(
      /openclaw.json can't be edited.*1:12\n.*config validate/,
    );
  });

  test.runIf(isRoot)("for --plugin under sudo", async () => {
    const stderr = await refusal(newInstall(), ["deploy", "--plugin"], { env: { SUDO_USER: "ann" } });
    expect(stderr).toContain("without sudo");
  });
});

describe("with an install that the user can't write", () => {
  /** Root may write anywhere, so the command gives that up once it is loaded. */
  function asUser(install) {
    const drop = `import fs from "node:fs"; const { statSync } = fs;
      fs.statSync = (...args) => { process.setuid(${NOBODY}); return statSync(...args); };`;
    const copy = path.join(install.root, "guard");
    for (const name of ["dist", "skill", "SKILL.md", "package.json", "openclaw.plugin.json"]) {
      fs.cpSync(path.join(CLI, "../..", name), path.join(copy, name), { recursive: true });
    }
    fs.chmodSync(install.root, 0o755);
    if (isRoot) fs.chownSync(install.state, NOBODY, NOBODY);
    const flags = isRoot ? ["--import", `data:text/javascript,${encodeURIComponent(drop)}`] : [];
    return async (...args) => {
      fs.chmodSync(install.app, 0o555);
      const result = await install.node([...flags, path.join(copy, "dist/cli.js"), ...args]);
      fs.chmodSync(install.app, 0o755);
      return result;
    };
  }

  test("deploy prints a sudo command that works, and that leaves the home folder alone", async () => {
    const install = newInstall();
    const home = snapshot(install.home);
    const { exitCode, stderr } = await asUser(install)("deploy");
    expect([exitCode, install.read("openclaw.mjs")]).toEqual([1, STOCK["openclaw.mjs"]]);
    const [, command] = stderr.match(/No permission to write to .*\nRun: sudo (.*)/);
    await install.node(["-e", "child_process.execSync(process.argv[1])", command], {
      env: { SUDO_USER: "ann", OPENCLAW_APP_DIR: "" },
    });
    expect((await install.run("dist/index.js")).all).toBe("guarded");
    expect(snapshot(install.home)).toEqual(home);
  });

  test("the plugin is deployed, reported and removed alone", async () => {
    const install = newInstall();
    const guard = asUser(install);
    const before = snapshot(install.root);
    expect((await guard("deploy", "--plugin")).stdout).toContain("the plugin guards alone");
    expect((await guard("status")).exitCode).toBe(0);
    expect((await guard("uninstall")).exitCode).toBe(0);
    expect(snapshot(install.root)).toEqual(before);
  });
});

test("a profile has its own plugin and its own restart command", async () => {
  const install = newInstall();
  expect((await install.guard(["deploy", "--plugin", "--profile", "work"])).stdout).toContain(
    "--profile work gateway restart",
  );
  expect(fs.readdirSync(install.state)).toEqual([]);
  expect(fs.readdirSync(`${install.state}-work/extensions`)).toEqual(["llm-stream-guard"]);
});

test("records stay after uninstall, and go with --purge, but the owner's own files never do", async () => {
  const incidents = "workspace/memory/core/incidents";
  const own = { "llm-stream-guard.json": "{}", [`${incidents}/my-notes.md`]: "mine" };
  const install = newInstall({ stateFiles: own });
  const before = snapshot(install.root);
  await install.guard(["deploy"]);
  writeFiles(install.state, {
    "llm-stream-guard/audit.jsonl": "",
    [`${incidents}/2026-01-31T10-00-00.000Z-poison-pill.md`]: "",
  });
  expect((await install.guard(["uninstall"])).stdout).toContain("add --purge");
  expect(fs.readdirSync(path.join(install.state, incidents))).toHaveLength(2);
  await install.guard(["uninstall", "--purge"]);
  expect(snapshot(install.root)).toEqual(before);
});
