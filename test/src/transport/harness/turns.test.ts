import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { openClaude } from "../../../../src/transport/claude/claude.ts";
import { openCodex } from "../../../../src/transport/codex/codex.ts";
import { joinPipes } from "../../../../src/transport/harness/pipes.ts";
import { guardWith } from "../../../support/guard.ts";
import { ANSWER, LOOP, OPENING, prose, repeatsIn } from "../../../support/replies.ts";
import { firstMessage, spawnHarness, talkTo } from "../../../support/routes.mjs";

const OPEN = { codex: openCodex, claude: (link) => openClaude(link, "m") };
const WELL = { codex: "completed", claude: "success" };

function guarded(name, { settings, open = OPEN[name] } = {}) {
  const child = spawnHarness(name);
  const warnings = [];
  const { guard, outcomes } = guardWith({ settings });
  joinPipes(child, open, { guard, warn: (error) => warnings.push(error.message) });
  onTestFinished(() => child.kill());
  return { child, warnings, outcomes };
}

describe.each(["codex", "claude"])("%s", (name) => {
  test("a healthy turn is unchanged among strange and huge lines, and a slow reader holds the program back", async () => {
    const script = { replies: [prose(30_000)], noise: ["not JSON", "", '{"method":7,"params":null}', 6_000_000] };
    async function outputOf(child) {
      child.stdin.write(`${JSON.stringify(firstMessage(name, { ...script, noise: undefined }))}\n`);
      await sleep(500);
      const waiting = child.stdout.readableLength;
      let output = "";
      let turns = 0;
      for await (const chunk of child.stdout.setEncoding("utf8")) {
        output += chunk;
        if (!/(turn\/completed|"type":"result").*\n$/.test(output.slice(-40_000))) continue;
        if (++turns === 2) break;
        child.stdin.write(`${JSON.stringify(firstMessage(name, script))}\n`);
      }
      child.kill();
      return { waiting, output: output.replace(/[\da-f-]{36}/g, "ID") };
    }
    const { child, warnings } = guarded(name);
    const [bare, filtered] = await Promise.all([spawnHarness(name), child].map(outputOf));
    expect(filtered.output === bare.output).toBe(true);
    expect(bare.output.length).toBeGreaterThan(7_000_000);
    expect(filtered.waiting).toBeLessThan(200_000);
    expect(warnings).toEqual([]);
  });

  test("a loop is interrupted, and the answer comes in the same turn", async () => {
    const { child, outcomes } = guarded(name);
    const turn = talkTo(name, child);
    const { text, ending, ids } = await turn({ replies: [LOOP, ANSWER], hangs: true });
    expect(text).toMatch(new RegExp(`^${OPENING}.*Asked the model again.\\]\\n\\n${ANSWER}$`, "s"));
    expect(repeatsIn(text)).toBeLessThan(40);
    expect([ending, ids.length]).toEqual([WELL[name], Number(name === "codex")]);
    expect(outcomes()).toEqual(["retried", "recovered"]);
    expect((await turn({ replies: ["Next."] })).text).toBe("Next.");
  });

  test.each([
    ["loops too", { replies: [LOOP, LOOP] }],
    ["is refused", { replies: [LOOP], refuses: true }],
  ])("the turn ends well where the second attempt %s", async (_, script) => {
    const result = await talkTo(name, guarded(name).child)({ ...script, hangs: true });
    expect(result).toMatchObject({ ending: WELL[name], text: expect.stringMatching(/another model\.\]$/) });
  });

  test("a loop that is only observed goes on whole", async () => {
    const { child, outcomes } = guarded(name, { settings: { mode: "observe" } });
    expect((await talkTo(name, child)({ replies: [LOOP] })).text).toBe(LOOP);
    expect(outcomes()).toEqual(["observed"]);
  });

  test("a program that doesn't stop gets a warning, and the gateway all that was kept back", async () => {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => vi.useRealTimers());
    const { child, warnings } = guarded(name);
    const loop = LOOP.slice(0, 12_000);
    let received = "";
    talkTo(name, child)({ replies: [loop], hangs: true, isDeaf: true }, (text) => (received = text));
    while (vi.getTimerCount() === 0) await sleep(20);
    vi.runAllTimers();
    vi.useRealTimers();
    await expect.poll(() => received.length).toBe(loop.length);
    expect(warnings).toEqual(["it did not answer an interrupt"]);
  });

  test("after a fault of the guard's the turn goes on, with one warning", async () => {
    const open = () => ({ fromGateway: () => false, fromHarness: () => expect.unreachable("sabotage") });
    const { child, warnings } = guarded(name, { open });
    expect((await talkTo(name, child)({ replies: [ANSWER] })).text).toBe(ANSWER);
    expect(warnings).toHaveLength(1);
  });
});

test("the gateway can still steer and interrupt a turn of Codex's that was asked again", async () => {
  const long = prose(12_000, 2);
  let hasAsked = false;
  function onText(text, request) {
    if (hasAsked || !text.includes(long.slice(0, 50))) return;
    hasAsked = true;
    request("turn/steer", (expectedTurnId) => ({ expectedTurnId }));
    request("turn/interrupt", (turnId) => ({ turnId }));
  }
  const { ending, ids } = await talkTo("codex", guarded("codex").child)({ replies: [LOOP, long], hangs: true }, onText);
  expect([ending, ids.length]).toEqual(["interrupted", 1]);
});

test("a loop in one of Codex's threads leaves the others alone", async () => {
  const turn = talkTo("codex", guarded("codex").child);
  const scripts = [[prose(9000, 1)], [LOOP, ANSWER], [prose(9000, 2)]];
  const texts = await Promise.all(scripts.map(async (replies) => (await turn({ replies, hangs: true })).text));
  expect(texts).toEqual([scripts[0][0], expect.stringContaining(ANSWER), scripts[2][0]]);
});
