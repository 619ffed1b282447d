// The meter, the limits and the pauses, in a gateway of their own, since a pause stops every other test.
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { releaseHas } from "../../src/openclaw/releases.ts";
import { APP, beforeStart, gateway, NODE, useGateway, useSettings } from "./gateway.ts";

const knowsRuns = releaseHas(APP, "runContext");
const SLOWLY = { timeout: 90_000, interval: 500 };

// The provider reports 100 tokens in and 10 out, so that each request costs a dollar.
beforeStart(({ config }) => {
  for (const { models } of Object.values(config.models.providers))
    models[0].cost = { input: 5000, output: 50_000, cacheRead: 0, cacheWrite: 0 };
  // The other mode rejects a summary that lacks its sections.
  config.agents.defaults.compaction = { mode: "default" };
  config.tools.sessions = { visibility: "all" };
  if (!knowsRuns) return;
  config.tools.toolSearch = false;
  config.plugins.entries["admin-http-rpc"] = { enabled: true };
});
useGateway({ deploy: () => gateway.guard("deploy", "--plugin") });

const saying = (text) => ({ blocks: [{ text }] });
const calling = (tool, args) => ({ blocks: [{ tool, args }] });
const wander = (_, step) => calling("exec", { command: `echo ${(step * 2654435761).toString(36)}` });

/** What is stored may lag by 2 s. */
const spent = () => sleep(2000).then(async () => JSON.parse((await gateway.guard("spend", "--json")).stdout));
const guard = (...args) => gateway.guard(...args).then(({ stdout }) => sleep(2000, stdout));

const { call } = gateway;
const once = () => ({ kind: "at", at: new Date(Date.now() + 1000).toISOString() });
const isolated = (message) => ({
  sessionTarget: "isolated",
  payload: { kind: "agentTurn", message },
  delivery: { mode: "none" },
});
const addJob = async (name, schedule, work) =>
  (await call("cron.add", { name, schedule, wakeMode: "now", ...work })).id;
const listJobs = async () => (await call("cron.list", { includeDisabled: true })).jobs;

/** Answers the requests of every run, which `gateway.turn` can't tell apart. `script` gets the newest messages. */
async function answering(script, action) {
  const { provider } = gateway;
  const [earlier, first] = [provider.script, provider.requests.length];
  provider.script = ({ body }) => {
    // Before a job runs, the gateway checks that a provider on loopback answers at all.
    if (!body) return { status: 404 };
    const { messages } = body;
    const newest = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1 || 1);
    return newest.some(({ role }) => role === "tool") ? saying("Done.") : script(JSON.stringify(newest));
  };
  try {
    await action(() => provider.requests.slice(first).filter(({ body }) => body));
  } finally {
    provider.script = earlier;
  }
}

test("each request is metered once, at the gateway's price", async () => {
  for (const dialect of ["openai-completions", "anthropic"])
    await gateway.turn([wander(0, 1), saying("Done.")], { dialect });
  expect((await spent()).total).toMatchObject({ usd: 4, requests: 4, tokens: 440, estimatedRequests: 0 });
});

describe("with limits", () => {
  useSettings({ spend: { turn: { requests: 3 }, day: { usd: 9 } } });
  test("a turn and then the day end with a reply, until the owner resumes", async () => {
    const turns = [await gateway.turn(wander), await gateway.turn(wander), await gateway.turn(wander)];
    expect(turns.map(({ status, requests, text }) => [status, requests.length, text.match(/spend\.\w+/)?.[0]])).toEqual(
      [
        [200, 3, "spend.turn"],
        [200, 2, "spend.day"],
        [200, 0, "spend.day"],
      ],
    );
    await sleep(2000);
    await guard("resume");
    expect((await gateway.turn([saying("Hello.")])).text).toBe("Hello.");
    expect((await spent()).total.requests).toBe(10);
  });
});

test.runIf(knowsRuns)("a tree of subagents counts towards the job that started it", async () => {
  const spawn = (task) => calling("sessions_spawn", { task });
  const script = (text) =>
    /Inter-session/.test(text)
      ? saying("Noted.")
      : /ROOT/.test(text)
        ? spawn("BRANCH")
        : /BRANCH/.test(text)
          ? spawn("LEAF")
          : saying("A leaf.");
  await answering(script, async (requests) => {
    const before = await spent();
    const id = await addJob("tree", once(), isolated("ROOT"));
    await expect.poll(() => requests().length, SLOWLY).toBeGreaterThanOrEqual(5);
    await expect.poll(async () => (await listJobs()).some((job) => job.state.runningAtMs), SLOWLY).toBe(false);
    const { byJob, byTrigger, total } = await spent();
    expect(byJob[id]).toMatchObject({ name: "tree", requests: total.requests - before.total.requests });
    expect(byTrigger.subagent.requests).toBeGreaterThanOrEqual(3);
  });
});

describe.runIf(knowsRuns)("with a low bound on unattended work", () => {
  useSettings({ spend: { unattended: { usd: 3 } } });
  test("two sessions that answer each other are paused, and a person in either is answered", async () => {
    const [first, second] = ["first", "second"];
    await gateway.turn([saying("Hello.")], { conversation: second });
    const before = await spent();
    const sessionKey = Object.keys(before.bySession).find((key) => key.endsWith(second));
    const script = (text) =>
      calling("sessions_send", {
        sessionKey: /sourceSession=([\w:-]+)/.exec(text)?.[1] ?? sessionKey,
        message: "How are you?",
        timeoutSeconds: 0,
      });
    await answering(script, async () => {
      await gateway.turn([], { conversation: first });
      await expect
        .poll(async () => (await spent()).pauses, SLOWLY)
        .toMatchObject([{ source: expect.stringMatching(/^sessions:/) }]);
      await sleep(5000);
    });
    // Each session may have had a request in flight.
    expect((await spent()).byTrigger.agent.requests - (before.byTrigger.agent?.requests ?? 0)).toBeOneOf([3, 4]);
    for (const conversation of [first, second])
      expect((await gateway.turn([saying("Here.")], { conversation })).text).toBe("Here.");
    await guard("resume");
  });
});

test.runIf(knowsRuns)("a compaction is counted, and a pause doesn't become its summary", async () => {
  const conversation = "long";
  for (let turn = 0; turn < 4; turn++)
    await gateway.turn([saying("Read.")], { conversation, prompt: `Part ${turn}. ${"Some words. ".repeat(4000)}` });
  const before = await spent();
  await guard("pause");
  await answering(
    () => saying("A summary."),
    async (requests) => {
      const key = Object.keys(before.bySession).find((each) => each.endsWith(conversation));
      const params = JSON.stringify({ key });
      const { stdout } = await gateway.openclaw("gateway", "call", "sessions.compact", "--json", "--params", params);
      const result = JSON.parse(stdout.slice(stdout.indexOf("{")));
      expect([result.compacted, requests().length > 0]).toEqual([true, true]);
      expect((await spent()).total.usd - before.total.usd).toBe(requests().length);
    },
  ).finally(() => guard("resume"));
});

test.runIf(knowsRuns)("the jobs that a pause has disabled run again after it, and no others", async () => {
  const script = () => saying("Done.");
  await answering(script, async (requests) => {
    await guard("pause");
    const daily = { kind: "every", everyMs: 86_400_000 };
    const recurring = await addJob("recurring", daily, isolated("A"));
    const dropped = await addJob("dropped", daily, isolated("B"));
    // The gateway backs off for up to an hour after a failure, so the first nine are written in.
    await call("cron.update", { id: recurring, patch: { state: { consecutiveErrors: 9, nextRunAtMs: Date.now() } } });
    await addJob("one-shot", once(), isolated("ONE-SHOT"));
    await call("cron.run", { id: dropped });
    await call("cron.update", { id: dropped, patch: { enabled: false } });
    const names = ["dropped", "one-shot", "recurring"];
    const disabled = async () =>
      (await listJobs()).flatMap(({ name, enabled }) => (!enabled && names.includes(name) ? name : [])).sort();
    await expect.poll(disabled, SLOWLY).toEqual(names);
    expect(requests()).toEqual([]);

    await guard("resume");
    await expect.poll(() => requests().some(({ raw }) => raw.includes("ONE-SHOT")), SLOWLY).toBe(true);
    expect(await disabled()).toEqual(["dropped"]);
  });
});

test("an import of the gateway's sessions finds what the meter has counted", async () => {
  const store = path.join(gateway.state, "llm-stream-guard");
  const metered = await spent();
  await gateway.stop();
  fs.rmSync(path.join(store, "spend"), { recursive: true });
  fs.writeFileSync(path.join(store, "spend-meter.json"), JSON.stringify({ version: 1, startedAt: Date.now() }));
  await execa(NODE, ["dist/runtime/spend_import.cjs", gateway.state, APP]);
  const { byModel, total } = await spent();
  // A transcript has the summary of a compaction, and not what it cost.
  expect(total.usd).toBeGreaterThanOrEqual(metered.total.usd - 3);
  expect(total.usd).toBeLessThanOrEqual(metered.total.usd);
  expect(Object.keys(byModel).sort()).toEqual(Object.keys(metered.byModel).sort());
});
