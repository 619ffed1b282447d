import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { DIALECTS, gateway } from "../gateway.ts";

const FAILING = { blocks: [{ tool: "exec", args: { command: "cat missing.conf" } }] };
const DONE = { blocks: [{ text: "Done." }] };
const notesIn = ({ raw }) => raw.match(/\[LLM Stream Guard: you are going round[^\]]*\]/g) ?? [];
const outcomes = () =>
  fs
    .readFileSync(path.join(gateway.state, "llm-stream-guard", "audit.jsonl"), "utf8")
    .match(/.*"event":"stuck".*/g)
    .map((line) => JSON.parse(line).outcome);

test.each(DIALECTS)(
  "%s: a run in circles gets a note and is ended, and the next turn starts afresh",
  async (dialect) => {
    const options = { dialect, conversation: `stuck-${dialect}` };
    const { status, text, requests } = await gateway.turn([...Array(20).fill(FAILING), DONE], options);
    expect([status, text]).toEqual([
      200,
      expect.stringMatching(/^LLM Stream Guard ended.*`exec cat missing.conf` 11 times/),
    ]);
    expect(requests.map((request) => notesIn(request).length).join("")).toBe("00000111111");

    const next = await gateway.turn([FAILING, DONE], options);
    expect(next.text).toBe("Done.");
    expect(next.requests.map(notesIn)).toEqual(Array(2).fill(notesIn(requests.at(-1))));
    expect(next.requests[0].raw).toContain("LLM Stream Guard ended this run");
    expect(outcomes().slice(-2)).toEqual(["warned", "ended"]);
  },
);

test("each of those runs has two events, and scan finds it", async () => {
  expect(outcomes()).toHaveLength(2 * DIALECTS.length);
  const { stdout } = await gateway.guard("scan", path.join(gateway.state, "agents"), "--json");
  expect(JSON.parse(stdout).stuckRuns).toMatchObject(DIALECTS.map(() => ({ warnedAfter: 5, endedAfter: 11 })));
});
