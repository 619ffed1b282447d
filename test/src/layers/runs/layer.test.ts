import { describe, expect, onTestFinished, test } from "vitest";
import { createRunsLayer } from "../../../../src/layers/runs/layer.ts";
import { listRuns, stopRun } from "../../../../src/runs/runs.ts";
import { runLists } from "../../../../src/store/kinds.ts";
import { createAgentTransport } from "../../../../src/transport/agent/agent.ts";
import { openClaude } from "../../../../src/transport/claude/claude.ts";
import { openCodex } from "../../../../src/transport/codex/codex.ts";
import { joinPipes } from "../../../../src/transport/harness/pipes.ts";
import { Guard } from "../../../../src/turn/guard.ts";
import { temporaryFolder } from "../../../support/folders.ts";
import { guardWith } from "../../../support/guard.ts";
import { prose } from "../../../support/replies.ts";
import { readEvents, scriptedStream, spawnHarness, talkTo } from "../../../support/routes.mjs";

const NOTICE = "[LLM Stream Guard: the owner stopped this run.]";
const caller = { agent: "main", session: "agent:main:telegram:direct:7" };

function guarded({ layers = [], ...options } = {}) {
  const { host, events } = guardWith({ caller, ...options });
  const guard = new Guard({ ...host, layers: [...layers, createRunsLayer(host)], onFault: host.fault });
  const { state } = host.contextFor({});
  const listed = (length) => expect.poll(() => listRuns(state), { timeout: 5000 }).toHaveLength(length);
  const stop = async () => {
    await listed(1);
    return stopRun(state, listRuns(state)[0].id.toUpperCase());
  };
  return { guard, state, events, listed, stop };
}

/** Sends some text, and then nothing until it is hung up on. */
function stalling(_, __, { signal }) {
  const partial = { role: "assistant", content: [{ type: "text", text: "So far" }] };
  return {
    async *[Symbol.asyncIterator]() {
      yield { type: "start", partial };
      yield { type: "text_delta", contentIndex: 0, delta: "So far", partial };
      await new Promise((resolve) => signal.addEventListener("abort", resolve));
      yield { type: "error", error: { ...partial, stopReason: "aborted" } };
    },
  };
}

function agentRun(guard, send) {
  const [atEnd, aborts] = [[], []];
  const run = { onEnd: (listener) => atEnd.push(listener), abort: (message) => aborts.push(message) && end() };
  const wrapped = createAgentTransport(guard).wrap(send, run);
  const end = () => atEnd.map((listener) => listener());
  return { end, aborts, ask: () => readEvents(wrapped({ id: "m" }, { messages: [{ role: "user", content: "Go." }] })) };
}

describe("in the gateway's Agent", () => {
  test.each([
    ["person", { stopReason: "stop", content: [{ text: `So far\n\n${NOTICE}` }] }],
    ["cron", { stopReason: "error", errorCode: "PROVIDER_FAILURE_WITH_OUTPUT" }],
  ])("a stop hangs up on the provider, and a %s's run ends as such a run should", async (trigger, message) => {
    const { guard, stop, events } = guarded({ trigger });
    const run = agentRun(guard, stalling);
    const [reply, stopped] = await Promise.all([run.ask().finally(run.end), stop()]);
    expect(reply.message).toMatchObject(message);
    expect(stopped.message).toMatch(/^Stopped the Telegram chat with 7 after \d+ s, 0 steps\./);
    expect([events, run.aborts]).toMatchObject([[{ event: "stop", model: "m", trigger }], []]);
  });

  test("a stop ends a hold, and the request is never sent", async () => {
    const { guard, stop } = guarded({ layers: [{ beforeRequest: () => ({ holdMs: 60_000 }) }] });
    const { send, requests } = scriptedStream([[{ text: "Hello." }]]);
    const run = agentRun(guard, send);
    const [{ text }] = await Promise.all([run.ask().finally(run.end), stop()]);
    expect([text, requests]).toEqual([NOTICE, []]);
  });

  test("a stop aborts a tool call, and no request follows", async () => {
    const { guard, stop, state, listed } = guarded();
    const { send, requests } = scriptedStream([[{ tool: "exec", args: { command: "sleep 600" } }]]);
    const run = agentRun(guard, send);
    await run.ask();
    await listed(1);
    expect(listRuns(state)).toMatchObject([{ ...caller, trigger: "person", model: "m", steps: 1 }]);
    expect((await stop()).outcome).toBe("stopped");
    expect(run.aborts).toMatchObject([{ stopReason: "stop", content: [{ text: NOTICE }] }]);
    expect([(await run.ask()).text, requests.length]).toEqual([NOTICE, 1]);
  });
});

describe.each(["codex", "claude"])("in %s", (name) => {
  function harness(guard) {
    const child = spawnHarness(name);
    const open = name === "codex" ? openCodex : (link) => openClaude(link, "m");
    joinPipes(child, open, { guard, warn: (error) => guard.fault(error) });
    onTestFinished(() => child.kill());
    return { child, turn: talkTo(name, child)({ replies: [prose(11_000)], hangs: true }) };
  }

  test("a stop interrupts the turn, which ends with the notice", async () => {
    const { guard, stop } = guarded();
    const [{ text, ending }, { outcome }] = await Promise.all([harness(guard).turn, stop()]);
    expect([text.endsWith(NOTICE), outcome]).toEqual([true, "stopped"]);
    expect(ending).toMatch(/^(completed|success)$/);
  });

  test("a run leaves the list when its program dies", async () => {
    const { guard, listed } = guarded();
    const { child } = harness(guard);
    await listed(1);
    child.kill();
    await listed(0);
  });
});

test("the runs of a gateway that has died are not listed, and can't be stopped", async () => {
  const state = temporaryFolder();
  runLists.write(state, "1", { pid: 4194000, start: "s", runs: [{ id: "a3f9", startedAt: 1, steps: 0 }] });
  expect([listRuns(state), (await stopRun(state, "a3f9")).outcome]).toEqual([[], "unknown"]);
});

test("an event learns its job and its run's cost, also just after the run has ended", () => {
  const layer = createRunsLayer(guardWith().host);
  const turn = { id: "t", caller, trigger: "cron", job: { id: "1", name: "digest" }, target: { price: { input: 3 } } };
  const end = layer.onRunStart(turn, () => {});
  const usage = { input: 1e6, output: 1, cacheRead: 0, cacheWrite: 0 };
  for (const outcome of ["cut", "finished"]) layer.afterReply(turn, { outcome, usage, outputChars: 1 });
  end();
  expect(layer.contextOf(caller)).toMatchObject({ trigger: "cron", job: "digest", run: { steps: 1, usd: 6 } });
  expect(layer.contextOf({ ...caller, session: "agent:main:main" })).toBeUndefined();
});
