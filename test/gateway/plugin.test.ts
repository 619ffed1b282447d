// The plugin and the skill, in an install without the block, as an update leaves it.
// The topics at the end make the gateway a service with two agents.
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { ANSWER, LOOP } from "../support/replies.ts";
import { resultOfExec } from "./exec.ts";
import { DIALECTS, gateway, useGateway } from "./gateway.ts";

useGateway({ deploy: () => gateway.guard("deploy", "--plugin", "--no-block", "--skill") });
const saying = (text) => ({ blocks: [{ text }] });

test.each(DIALECTS)("%s: a loop is cut, and the answer follows", async (dialect) => {
  const { text, requests } = await gateway.turn([saying(LOOP), saying(ANSWER)], { dialect });
  expect([text.endsWith(ANSWER), requests.length]).toEqual([true, 2]);
});

test("a flood is capped", async () => {
  expect(await resultOfExec(gateway, { command: "seq 200000" })).toMatch(/^1\n.*\[TRUNCATED.*\n200000/s);
});

test("the agent is told of the skill, and can read it whole", async () => {
  const { requests } = await gateway.turn([saying("Hello.")]);
  const [location] = requests[0].raw.match(/[^>"]*skills\/llm-stream-guard\/SKILL\.md/);
  const call = { blocks: [{ tool: "read", args: { path: location } }] };
  expect((await gateway.turn([call, saying("Read.")])).requests.at(-1).raw).toContain("not inside a Docker sandbox");
});

test.each([{}, { pty: true }])("a command with %j finds safe_exec and safe_read by name", async (args) => {
  const command = "safe_exec seq 100000 >out; safe_read --offset -1 out";
  expect(await resultOfExec(gateway, { command, ...args })).toContain("file kept for inspection");
});

test("status passes, and report counts what was done", async () => {
  expect(await gateway.status()).toMatchObject({ ok: true, gateways: [{ runtime: { loader: "plugin" } }] });
  await gateway.turn([saying(LOOP), saying(ANSWER)]);
  expect((await gateway.guard("report")).stdout).toMatch(/Looping replies.*\n +m +(\d+) +\1\n/);
  expect(gateway.log()).not.toMatch(/\[LLM Stream Guard\] (?!redline)/);
});

describe("agents", () => import("./topics/agents.ts"));
describe("page", () => import("./topics/page.ts"));
describe("service", () => import("./topics/service.ts"));

test("status knows a gateway that keeps no record as unguarded", async () => {
  await expect
    .poll(
      async () => {
        fs.rmSync(path.join(gateway.state, "llm-stream-guard", "runs"), { recursive: true, force: true });
        return gateway.status();
      },
      { timeout: 20_000 },
    )
    .toMatchObject({ ok: false, gateways: [{ pid: gateway.pid, guarded: false }] });
});
