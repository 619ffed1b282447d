// What a layer is told and can do, on every route.
import { describe, expect, test } from "vitest";
import { ANSWER, LOOP } from "../support/replies.ts";
import { ROUTES } from "./routes.ts";

const exec = (command, result, more) => [{ tool: "exec", args: { command }, result, ...more }];
const ENDING = "LLM Stream Guard ended this run.";
const endingAfter = (count) => ({
  beforeRequest: (_, steps) => ((steps.at(-1)?.index ?? -1) + 1 >= count ? { ending: ENDING } : undefined),
});

describe.each(ROUTES)("$name", ({ can, run }) => {
  test("it sees one turn, with its caller, its trigger and its model", async () => {
    const turns = [];
    const caller = { agent: "ops", session: "agent:ops:cron:nightly" };
    const layers = [{ beforeRequest: (turn) => void turns.push({ ...turn }) }];
    await run([exec("ls", "a"), exec("pwd", "/"), ANSWER], { layers, caller, trigger: "cron" });
    expect(turns).toMatchObject(Array(3).fill({ caller, trigger: "cron", target: { model: "m" } }));
    expect(turns[2].id).toBe(turns[1].id);
  });

  test("it sees each step with the results of its calls", async () => {
    const seen = new Map();
    function beforeRequest(_, steps) {
      for (const { index, calls } of steps) seen.set(index, calls.map((call) => call.result.text).join());
    }
    await run([[...exec("ls", "a"), ...exec("id", "b")], exec("pwd", "c"), ANSWER], { layers: [{ beforeRequest }] });
    expect(Object.fromEntries(seen)).toEqual({ 0: "a,b", 1: "c" });
  });

  test("it is told of each attempt once, with its usage", async () => {
    const attempts = [];
    const layers = [{ wantsReply: () => true, afterReply: (_, attempt) => attempts.push(attempt) }];
    await run([LOOP, ANSWER], { layers });
    expect(attempts).toMatchObject([
      { outcome: "cut" },
      { outcome: "finished", usage: { input: 100, output: 10 }, outputChars: ANSWER.length },
    ]);
    expect(attempts[0].outputChars).toBeGreaterThan(500);
  });

  test("its refusal is the reply, and nothing is sent", async () => {
    const turn = await run([ANSWER], { layers: [endingAfter(0)] });
    expect({ ...turn, text: turn.text.trim() }).toMatchObject({ text: ENDING, endsWell: true, requests: 0 });
  });

  test("it can end a turn between two steps", async () => {
    const { text, endsWell } = await run([exec("ls", "a"), LOOP.slice(0, 500)], { layers: [endingAfter(1)] });
    expect({ text: text.trim(), endsWell }).toEqual({ text: ENDING, endsWell: true });
  });

  test.runIf(can.reportFailure).each([
    ["cron", true],
    ["subagent", true],
    ["heartbeat", true],
    ["person", false],
  ])("its ending of a %s's turn is a failure: %s", async (trigger, isFailure) => {
    expect(await run([ANSWER], { trigger, layers: [endingAfter(0)] })).toMatchObject({ isFailure });
  });

  test.runIf(can.maxHoldMs > 0)("it can hold a request", async () => {
    const startedAt = performance.now();
    const { text } = await run([ANSWER], { layers: [{ beforeRequest: () => ({ holdMs: 200 }) }] });
    expect([text, performance.now() - startedAt >= 199]).toEqual([ANSWER, true]);
  });

  test("if it throws, the turn goes on", async () => {
    const fail = () => expect.unreachable("sabotage");
    const layers = [{ beforeRequest: fail, editRequest: fail, wantsReply: fail, onCall: fail, afterReply: fail }];
    const turn = await run([exec("ls", "a"), ANSWER], { layers, expectsFaults: true });
    expect(turn).toMatchObject({ text: ANSWER, endsWell: true });
  });

  test.runIf(can.editRequest)("a flood is cut on its way to the model", async () => {
    const { sent, events } = await run([exec("make", "a line of the build\n".repeat(5000)), ANSWER]);
    expect(sent[1]).toContain("[TRUNCATED");
    expect([sent[1].length < 12_000, events]).toMatchObject([true, [{ event: "cap" }]]);
  });

  test("a call that keeps failing gets a note, and then the run is ended", async () => {
    const failing = exec("cat a.conf", "cat: a.conf: No such file\n\n(Command exited with code 1)", { isError: true });
    const { text, calls, sent, outcomes } = await run([...Array(30).fill(failing), ANSWER]);
    expect([outcomes, calls.length <= 15]).toEqual([["warned", "ended"], true]);
    expect([sent.join(), text]).toEqual(Array(2).fill(expect.stringContaining("LLM Stream Guard")));
  });
});
