// The two loaders, as a deployed install runs them.
import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { VERSION } from "../../../src/util/version.ts";
import { writeFiles } from "../../support/folders.ts";
import { newInstall, STOCK } from "../../support/install.ts";
import { inTurn, startProvider } from "../../support/provider.ts";
import { ANSWER, LOOP } from "../../support/replies.ts";

const REGISTER = `const require = (await import("node:module")).createRequire(process.argv[1]);
  const file = process.env.HOME + "/.openclaw/extensions/llm-stream-guard/dist/runtime/plugin.cjs";
  for (const _ of [1, 2, 3]) { require(file).default.register(); delete require.cache[file]; }`;

/** Runs a gateway that is given a loop and then an answer, and that floods a command. */
async function runTurn(install, { before = "", via = "held", env } = {}) {
  const provider = await startProvider(inTurn({ blocks: [{ text: LOOP }] }, { blocks: [{ text: ANSWER }] }));
  onTestFinished(provider.stop);
  const SCRIPT = `${before}
    const body = JSON.stringify({ model: "m", stream: true, messages: [{ role: "user", content: "Go on." }] });
    await (await ${via}("${provider.url}/v1/chat/completions", { method: "POST", body })).text();
    const env = { ...process.env, OPENCLAW_SHELL: "exec" };
    const child = (await import("node:child_process")).spawn("seq", ["100000"], { env });
    let output = "";
    await new Promise((resolve) => child.on("close", resolve).stdout.on("data", (chunk) => (output += chunk)));
    const { version, loader } = globalThis[Symbol.for("llm-stream-guard.host")] ?? {};
    console.log(JSON.stringify({ version, loader, notices: output.split("[TRUNCATED").length - 1 }));`;
  const args = [path.join(install.app, "dist/index.js"), "gateway"];
  const { stdout, stderr } = await install.node(args, { env: { SCRIPT, ...env }, input: "" });
  const audit = path.join(install.state, "llm-stream-guard/audit.jsonl");
  const loops = fs.existsSync(audit) ? install.read(audit).match(/(?<="event":"loop","outcome":")\w+/g) : null;
  return { ...JSON.parse(stdout.split("\n")[0]), stderr, requests: provider.requests.length, loops };
}

async function deployedInstall(settings = {}) {
  const stateFiles = { "llm-stream-guard.json": JSON.stringify({ watchdog: { mode: "off" }, ...settings }) };
  const install = newInstall({ stateFiles });
  await install.guard(["deploy", "--plugin"]);
  return install;
}

function setVersion(folder, version) {
  for (const name of fs.readdirSync(folder).filter((file) => file.endsWith(".cjs"))) {
    const file = path.join(folder, name);
    fs.writeFileSync(file, fs.readFileSync(file, "utf8").replaceAll(`"${VERSION}"`, `"${version}"`));
  }
}

const GUARDED_ONCE = { requests: 2, loops: ["retried"], notices: 1, stderr: "" };
const UNGUARDED = { requests: 1, loops: null, notices: 0 };

test("the plugin guards alone", async () => {
  const install = await deployedInstall();
  writeFiles(install.app, STOCK);
  expect(await runTurn(install, { before: REGISTER, via: "fetch" })).toMatchObject({
    ...GUARDED_ONCE,
    loader: "plugin",
  });
});

test.each([
  ["0.0.1", "held", { version: VERSION, loader: "block" }],
  [VERSION, "fetch", { version: VERSION, loader: "block" }],
  ["999.0.0", "held", { version: "999.0.0", loader: "plugin" }],
  ["999.0.0", "fetch", { version: "999.0.0", loader: "plugin" }],
])("with the block and a plugin of %s, the newer guards once (through %s)", async (version, via, inCharge) => {
  const install = await deployedInstall();
  setVersion(path.join(install.state, "extensions/llm-stream-guard/dist/runtime"), version);
  expect(await runTurn(install, { before: REGISTER, via })).toMatchObject({ ...GUARDED_ONCE, ...inCharge });
});

test.each([
  ["off", UNGUARDED],
  ["observe", { ...UNGUARDED, loops: ["observed"] }],
])("LLM_STREAM_GUARD=%s changes nothing", async (mode, seen) => {
  const result = await runTurn(await deployedInstall(), { env: { LLM_STREAM_GUARD: mode } });
  expect(result).toMatchObject({ ...seen, stderr: "" });
});

test.each(["preload.cjs", "layers.cjs"])(
  "with %s ruined the gateway works unguarded, after one warning",
  async (name) => {
    const install = await deployedInstall();
    writeFiles(install.app, { [`llm_stream_guard/${name}`]: "half a fi(" });
    const result = await runTurn(install);
    expect(result).toMatchObject({ ...UNGUARDED, stderr: expect.stringMatching(/^\[LLM Stream Guard\] [^\n]*$/) });
  },
);

test("a broken settings file gets one warning, and the guard works on its defaults", async () => {
  const install = await deployedInstall({ braeker: {} });
  expect(await runTurn(install)).toMatchObject({
    ...GUARDED_ONCE,
    stderr: expect.stringMatching(/^[^\n]*braeker[^\n]*$/),
  });
});

test("a gateway with as many exit listeners as Node allows gets no warning of a leak", async () => {
  // The tenth is Node's own, for top-level await.
  const before = 'for (let i = 0; i < 9; i++) process.on("exit", () => {});';
  expect(await runTurn(await deployedInstall(), { before })).toMatchObject(GUARDED_ONCE);
});

test("a program that imports the entry as a library is guarded too", async () => {
  const install = await deployedInstall();
  const { all } = await install.node(["-e", "import(process.argv[1])", "--", `file://${install.app}/dist/index.js`]);
  expect(all).toMatch(/^guarded( late)?$/);
});

test("a cut runs the alert command with the event as its last argument", async () => {
  const script = "fs.writeFileSync(process.env.HOME + '/alert', JSON.stringify(process.argv.slice(1)))";
  const install = await deployedInstall({ alert: { command: [process.execPath, "-e", script, "$(no shell)"] } });
  await runTurn(install);
  const args = () => JSON.parse(install.read(path.join(install.home, "alert")));
  await expect.poll(args, { timeout: 30_000 }).toEqual(["$(no shell)", expect.any(String)]);
  expect(JSON.parse(args()[1])).toMatchObject({ event: "loop", outcome: "retried", model: "m" });
});

test("an alert command that is missing costs one warning", async () => {
  const result = await runTurn(await deployedInstall({ alert: { command: ["/no/such/program"] } }));
  expect(result).toMatchObject({ ...GUARDED_ONCE, stderr: expect.stringContaining("could not be started") });
});
