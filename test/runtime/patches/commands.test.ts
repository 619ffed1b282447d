import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { parseMark, stateIdOf } from "../../../src/store/mark.ts";
import { fullLog, inGateway, seq } from "../../support/commands.ts";

const FLOOD = "seq 1 50000; echo error: broken; seq 50002 90000; exit 3";
const WHOLE = `${seq(1, 50_000)}error: broken\n${seq(50_002, 90_000)}`;
const NOTE = "LLM Stream Guard stopped this command.";
/** Does what the watchdog does. */
const KILLED = `d="$HOME/.openclaw/llm-stream-guard/kill-notes"; mkdir -p "$d"; seq 1 9000
  echo '${JSON.stringify({ version: 1, text: NOTE })}' > "$d/\${LLM_STREAM_GUARD_MARK#*:}.json"; kill -9 $$`;
const quoted = JSON.stringify;

function expectCut(text) {
  expect(Buffer.byteLength(text)).toBeLessThan(8192 + 600);
  expect(text).toMatch(/^1\n2\n.*\[line 50001\] error: broken\n.*\n90000\n$/s);
  expect(fullLog(text)).toBe(WHOLE);
}

describe("child_process", () => {
  test("an agent's flood is cut, kept whole and recorded once", async () => {
    const { seen, events } = await inGateway(`done(await shell(${quoted(FLOOD)}))`);
    expectCut(seen.stdout);
    expect(seen.code).toBe(3);
    expect(events.filter(({ event }) => event === "cap")).toMatchObject([
      { tier: "process", outcome: "cut", bytes: WHOLE.length, keptOutBytes: WHOLE.length - seen.stdout.length },
    ]);
  });

  test("when the cutting fails, the model is told what is missing and where it is", async () => {
    const { seen, stderr } = await inGateway(`
      Buffer.prototype.lastIndexOf = () => { throw new Error("broken") };
      done(await shell(${quoted(FLOOD)}))`);
    const [, file] = seen.stdout.match(/LLM Stream Guard failed to cut this output.* kept in (.+)\.\]/);
    expect([fs.readFileSync(file, "utf8") === WHOLE, seen.code]).toEqual([true, 3]);
    expect(stderr.match(/the output cap failed/g)).toHaveLength(1);
  });

  test("small output stays on its own streams, and each command has its own mark", async () => {
    const { seen, state } = await inGateway(`
      const command = 'echo $LLM_STREAM_GUARD_MARK; echo "$ODD" >&2';
      done([await shell(command, { env: { ...agentEnv, ODD: "a=b\\nc" } }), await shell(command)])`);
    expect(seen[0].stderr).toBe("a=b\nc\n");
    expect(parseMark(seen[0].stdout.trim()).stateId).toBe(stateIdOf(state));
    expect(seen[1].stdout).not.toBe(seen[0].stdout);
  });

  test("the gateway's own children and its shell probes get every byte, and no mark", async () => {
    const { seen } = await inGateway(`
      const command = "echo $LLM_STREAM_GUARD_MARK; seq 1 9000";
      const own = await require("node:util").promisify(require("node:child_process").exec)(command);
      done([own.stdout, (await shell(command, { stdio: ["ignore", "pipe", "ignore"] })).stdout])`);
    expect(seen).toEqual(Array(2).fill(`\n${seq(1, 9000)}`));
  });

  test.each([
    ["where Code Mode may be on", { release: "2026.9.6", files: { "dist/supervisor-a.mjs": "" } }],
    ["in an earlier release that has it", { files: { "dist/agents/code-mode.worker.js": "" } }],
    ["where the config switches it on", { stateFiles: { "openclaw.json": "{ tools: { codeMode: true } }" } }],
    ["in a gateway that an agent started", { env: { OPENCLAW_SHELL: "exec" } }],
  ])("%s, only a command that the model called for is cut", async (_, options) => {
    const { seen } = await inGateway(
      `const flood = ${quoted(FLOOD)};
      guard.layers().commands.expect({ command: flood });
      done([await shell("true; " + flood), await shell("true\\neval '" + flood + "'"), await shell(flood)])`,
      options,
    );
    expectCut(seen[1].stdout);
    expect([seen[0].stdout, seen[2].stdout]).toEqual([WHOLE, WHOLE]);
  });

  test.each(["on", "observe", "off"])("with caps %s, the watchdog's note ends the output", async (mode) => {
    const { seen, events } = await inGateway(`done(await shell(${quoted(KILLED)}))`, { settings: { caps: { mode } } });
    expect(seen.stdout.endsWith(`\n9000\n\n\nerror: ${NOTE}\n`)).toBe(true);
    expect(seen.stdout.startsWith(seq(1, 9000))).toBe(mode !== "on");
    expect(events.filter(({ event }) => event === "cap").map(({ outcome }) => outcome)).toEqual(
      { on: ["cut"], observe: ["observed"], off: [] }[mode],
    );
  });

  test("a JSON document stays one", async () => {
    const { seen } = await inGateway(`done(await shell(${quoted(`echo '{"n":['$(seq -s, 1 9000)']}'`)}))`);
    expect(JSON.parse(seen.stdout).n).toEqual(expect.arrayContaining([1, 9000, expect.stringContaining("TRUNCATED")]));
  });

  test("a skill's own file is never cut, wherever the skill lies", async () => {
    const files = { "a/SKILL.md": "", "a/references/b.md": seq(1, 9000) };
    const { seen } = await inGateway(`done(await shell("cat references/b.md", { cwd: app + "/a" }))`, { files });
    expect(seen.stdout).toBe(seq(1, 9000));
  });

  test("logs can be moved into the workspace", async () => {
    const settings = { caps: { logs: { folder: ".openclaw/artifacts" } } };
    const { seen, state } = await inGateway(`done(await shell(${quoted(FLOOD)}))`, { settings });
    expect(seen.stdout).toContain(`full at ${state}/workspace/.openclaw/artifacts/exec/exec-`);
    expectCut(seen.stdout);
  });

  test("a store that can't be written costs only the log", async () => {
    const stateFiles = { "llm-stream-guard/output": "not a folder" };
    const { seen } = await inGateway(`done(await shell(${quoted(FLOOD)}))`, { stateFiles });
    expect(seen.stdout).toMatch(/nothing was kept.*\n90000\n$/s);
    expect(seen.code).toBe(3);
  });

  test("a command that can't start fails as it does natively", async () => {
    const { seen } = await inGateway(`
      require("node:child_process").spawn("/no/such", { env: agentEnv }).on("error", (error) => done(error.code))`);
    expect(seen).toBe("ENOENT");
  });
});

describe("node-pty", () => {
  // The package's interface, over pipes.
  const files = {
    "node_modules/@lydell/node-pty/index.js": `exports.spawn = (file, args, { env }) => {
      const child = require("node:child_process").spawn(file, args, { env, stdio: ["pipe", "pipe", "ignore"] });
      const on = (emitter, event) => (listener) => void emitter.on(event, listener);
      return { onData: on(child.stdout.setEncoding("utf8"), "data"), onExit: on(child, "close"), write: (text) => child.stdin.write(text) };
    };`,
  };
  const onTerminal = (command) =>
    inGateway(
      `const { spawn } = await import("@lydell/node-pty");
      const terminal = spawn("sh", ["-c", ${quoted(command)}], { env: agentEnv });
      let text = "";
      terminal.onExit(() => done({ text, patch: guard.patches["node-pty"] }));
      terminal.onData((chunk) => { text += chunk; if (chunk.includes("\\x1b[6n")) terminal.write("1;1R\\n"); });`,
      { files },
    );

  test("a flood is cut before the exit is heard of", async () => {
    const { seen } = await onTerminal(FLOOD);
    expectCut(seen.text);
    expect(seen.patch).toMatchObject({ state: "held", seen: 1 });
  });

  test("a program that asks for the cursor after a flood gets its answer", async () => {
    const { seen } = await onTerminal(String.raw`seq 1 9000; printf '\033[6n'; read at; echo "at $at"`);
    expect(seen.text).toMatch(/\n9000\nat 1;1R\n$/);
  });

  test("the watchdog's note comes last", async () => {
    expect((await onTerminal(KILLED)).seen.text.endsWith(`${NOTE}\n`)).toBe(true);
  });
});

describe("the supervisor", () => {
  const latest = { release: "2026.9.6", files: { "dist/supervisor-a.mjs": "openclaw.processSupervisorHolder" } };
  const supervise = (command, form = { argv: ["sh", "-c", command] }) => `
    const key = Symbol.for("openclaw.processSupervisorHolder");
    const before = guard.patches.supervisor.state;
    if (!Object.hasOwn(globalThis, key)) globalThis[key] = { current: null };
    const make = () => ({ async spawn({ env, onStdout }) {
      const child = require("node:child_process").spawn("sh", ["-c", ${quoted(command)}], { env });
      child.stdout.setEncoding("utf8").on("data", onStdout);
      const exit = require("node:events").once(child, "close");
      return { wait: () => exit };
    } });
    const texts = [];
    for (const restart of [0, 1]) {
      globalThis[key].current = null;
      globalThis[key].current = make();
      guard.layers().commands.expect({ command: ${quoted(command)} });
      let text = "";
      const input = { ...${JSON.stringify(form)}, env: agentEnv, onStdout: (chunk) => { text += chunk; } };
      await (await globalThis[key].current.spawn(input)).wait();
      texts.push(text);
    }
    done({ texts, before, patches: guard.patches });`;

  test("a flood is cut once, also after a restart", async () => {
    const { seen } = await inGateway(supervise(FLOOD), latest);
    seen.texts.forEach(expectCut);
    expect(seen.before).toBe("waiting");
    expect(seen.patches).toMatchObject({ supervisor: { state: "held", seen: 2 }, child_process: { seen: 0 } });
  });

  test("a flood is cut where a terminal's command comes without argv", async () => {
    const { seen } = await inGateway(supervise(FLOOD, { mode: "pty", ptyCommand: FLOOD }), latest);
    seen.texts.forEach(expectCut);
    expect(seen.patches.supervisor).toMatchObject({ state: "held", inHand: { terminal: 2 } });
  });

  test("a command in an unknown form runs untouched, and the patch is reported as failed", async () => {
    const { seen } = await inGateway(supervise(FLOOD, { mode: "pty", line: FLOOD }), latest);
    expect(seen.texts).toEqual([WHOLE, WHOLE]);
    expect(seen.patches.supervisor).toMatchObject({ state: "failed", inHand: { terminal: 0 } });
  });

  test("the watchdog's note comes last", async () => {
    expect((await inGateway(supervise(KILLED), latest)).seen.texts[0].endsWith(`${NOTE}\n`)).toBe(true);
  });

  test.each([
    ["2026.10.1", {}, "absent"],
    ["2026.6.6", { "dist/process/spawn-broker/worker.js": "" }, "failed"],
  ])("on %s without one, and with %j, it is reported as %s", async (release, files, state) => {
    expect((await inGateway("done(guard.patches.supervisor.state)", { release, files })).seen).toBe(state);
  });
});
