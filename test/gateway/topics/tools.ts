// safe_exec and safe_read, run by the agent from the deployed folder: the gateway must not cut their output again.
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../../support/folders.ts";
import { numberedLines } from "../../support/tools.ts";
import { resultOfExec } from "../exec.ts";
import { APP, gateway } from "../gateway.ts";

const [safeExec, safeRead] = ["safe_exec", "safe_read"].map((name) =>
  path.join(APP, "llm_stream_guard", `${name}.cjs`),
);

/** Checks that the model gets all that `line` printed, and returns that. */
async function printedIntact(line, args = {}) {
  const copy = path.join(gateway.home, `printed-${randomUUID()}`);
  const command = `set -o pipefail; cd ${gateway.workspace}; ${line} 2>&1 | tee ${copy}`;
  const seen = await resultOfExec(gateway, { command, ...args });
  const printed = fs.readFileSync(copy, "utf8");
  expect(seen.replaceAll("\r\n", "\n")).toContain(printed.trim());
  return printed;
}

const errors = "for i in 1 2 3 4 5 6; do echo error TS$i: $(seq -s, 20) >&2; done";

test.concurrent.each([
  ["short lines", `seq 100000; ${errors}; seq 100000; exit 3`, {}],
  ["long lines", `seq -f %099g 9000; ${errors}; seq -f %099g 9000; exit 3`, {}],
  ["a slow flood that is killed", `seq -f %037g 9000; ${errors}; sleep 4; seq -f %037g 9000; kill -9 $$`, {}],
  ["a flood on a terminal", `seq -f %037g 9000; ${errors}; seq -f %037g 9000; exit 3`, { pty: true }],
])("safe_exec's cut of %s reaches the model intact", async (_, script, args) => {
  const printed = await printedIntact(`${safeExec} sh -c '${script}'`, args);
  expect(printed).toContain("error TS1");
  expect(printed.match(/file kept for inspection: (.*)\]\n$/)[1]).toContain(gateway.state);
});

test.concurrent.each([
  ["short lines", numberedLines(9000), {}],
  ["one huge line", "😀".repeat(50_000), {}],
  ["lines that fill both limits, on a terminal", numberedLines(9000, () => "x".repeat(36)), { pty: true }],
])("safe_read's page of %s reaches the model intact, and so does the next", async (_, content, args) => {
  const file = `file-${randomUUID()}`;
  writeFiles(gateway.workspace, { [file]: content });
  const [, advice] = (await printedIntact(`${safeRead} ${file}`, args)).match(/Continue with: (.*)\n$/);
  expect(await printedIntact(advice, args)).toContain("Continue with: ");
});
