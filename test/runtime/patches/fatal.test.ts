import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { isRunning, until, watchedInstall } from "../../support/watched.ts";

const THROW = 'void setImmediate(() => { throw new Error("boom") })';
const REJECT = 'void Promise.reject(new Error("boom"))';
const on = (event, action) => `process.on("${event}", () => { ${action} });`;
const unwatched = (options) => watchedInstall({ watchdog: { mode: "off" }, ...options });

async function end(install, code, args = ["status"], env = {}) {
  const started = await install.start(args, env);
  started.run(code);
  const [status] = await started.ended;
  return { ...started, status };
}

test.each([
  ["an uncaught exception", THROW, "uncaught_exception", 1],
  [
    "one that OpenClaw's listener exits on",
    on("uncaughtException", "process.exit(1)") + THROW,
    "uncaught_exception",
    1,
  ],
  ["an unhandled rejection", REJECT, "unhandled_rejection", 1],
  [
    "one that OpenClaw's listener exits on",
    on("unhandledRejection", "process.exit(78)") + REJECT,
    "unhandled_rejection",
    78,
  ],
  [
    "one whose listener was removed",
    `process.on("unhandledRejection", Date).off("unhandledRejection", Date); ${REJECT}`,
    "unhandled_rejection",
    1,
  ],
  ["a failed command", "process.exitCode = 3; process.stdin.destroy(); 0", "cli_failure", 3],
])("%s calls the handler once with four fields, and keeps its status", async (_, code, reason, expected) => {
  const install = unwatched();
  const { status, pid } = await end(install, code);
  expect(status).toBe(expected);
  await until(() => install.calls().length > 0);
  const timestamp = expect.stringMatching(/^\d{4}-\d\d-\d\dT[\d:]{8}\.\d{3}Z$/);
  expect(install.calls()).toEqual([[1, { schemaVersion: 1, reason, timestamp, pid }]]);
});

test.each([["gateway"], ["status"]])(
  "the launcher of `openclaw %s` doesn't report its child's crash again",
  async (word) => {
    const install = unwatched();
    const { status, servingPid } = await end(install, THROW, [word], { LAUNCHER: "1" });
    expect(status).toBe(1);
    expect(install.events("fatal")).toMatchObject([{ reason: "uncaught_exception", processId: servingPid }]);
  },
);

test.each([
  ["an error that is survived", on("uncaughtException", "setImmediate(process.exit)") + THROW, {}],
  ["an interrupted command", "process.exit(130)", {}],
  ["a crash with the guard off", THROW, { LLM_STREAM_GUARD: "off" }],
  ["a crash with no handler", THROW, { OPENCLAW_ERROR_HANDLER: "" }],
])("%s reports nothing", async (_, code, env) => {
  const install = unwatched();
  await end(install, code, ["status"], env);
  expect(install.events("fatal")).toEqual([]);
});

test("neither a worker thread nor a program that imports OpenClaw is a dying command", async () => {
  const install = unwatched();
  fs.writeFileSync(path.join(install.app, "mine.cjs"), 'require("./llm_stream_guard/preload.cjs"); throw new Error()');
  const gateway = await install.start();
  const worker = 'new (require("node:worker_threads").Worker)("./mine.cjs", { argv: ["gateway"] })';
  await gateway.run(`new Promise((resolve) => ${worker}.on("error", () => {}).on("exit", resolve))`);
  expect(await install.launch(["mine.cjs"]).ended).toEqual([1, null]);
  expect(install.events("fatal")).toEqual([]);
});

test("a missing handler changes neither the status nor the output", async () => {
  const install = unwatched();
  const unset = await end(install, THROW, ["status"], { OPENCLAW_ERROR_HANDLER: "" });
  const missing = await end(install, THROW, ["status"], { OPENCLAW_ERROR_HANDLER: path.join(install.app, "none") });
  expect([missing.status, missing.stderr]).toEqual([unset.status, unset.stderr]);
  await until(() => install.events("fault").length > 0);
  expect(install.events("fault")).toMatchObject([{ part: "the error handler", cause: "it could not be started" }]);
});

test("the handler is called even when nothing can be stored", async () => {
  const install = unwatched();
  fs.writeFileSync(path.join(install.state, "llm-stream-guard"), "");
  await end(install, THROW);
  await until(() => install.calls().length > 0);
  expect(install.calls()).toMatchObject([[1, { reason: "uncaught_exception" }]]);
});

test("the exit doesn't wait for the handler, and a handler that runs a failing `openclaw` starts no chain", async () => {
  const install = unwatched();
  const script = `#!/bin/sh
    echo $$ >handler.pid
    until [ -e go ] || [ ! -e "$0" ]; do sleep 0.05; done
    echo '{"code":"process.exit(1)"}' | OPENCLAW_ERROR_HANDLER="$0" '${process.execPath}' openclaw.mjs status
    echo $? >status`;
  fs.writeFileSync(install.handler, script);
  await end(install, THROW);
  const pid = await install.pidIn("handler.pid");
  expect(isRunning(pid)).toBe(true);
  fs.writeFileSync(path.join(install.app, "go"), "");
  expect(await install.pidIn("status")).toBe(1);
  expect(install.events("fatal")).toHaveLength(1);
});
