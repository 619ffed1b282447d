// What the layers are asked and told about each request that a harness makes.
import { describe, expect, onTestFinished, test } from "vitest";
import { openClaude } from "../../../../src/transport/claude/claude.ts";
import { openCodex } from "../../../../src/transport/codex/codex.ts";
import { createFailedRuns } from "../../../../src/transport/harness/failed-runs.ts";
import { joinPipes } from "../../../../src/transport/harness/pipes.ts";
import { guardWith } from "../../../support/guard.ts";
import { ANSWER, LOOP } from "../../../support/replies.ts";
import { spawnHarness, talkTo } from "../../../support/routes.mjs";

const OPEN = { codex: openCodex, claude: (link) => openClaude(link, "m") };
const step = (n) => [{ tool: "look", args: { n }, result: `row ${"x".repeat(n)}` }];

function turnsWith(name, layer, host = {}) {
  const child = spawnHarness(name);
  const { guard } = guardWith({ layers: [{ name: "the test's layer", ...layer }] });
  joinPipes(child, OPEN[name], { guard, ...host, warn: (error) => expect.unreachable(error) });
  onTestFinished(() => child.kill());
  return talkTo(name, child);
}

describe.each(["codex", "claude"])("%s", (name) => {
  test("the layers are asked before each request, and get its usage after it", async () => {
    const log = [];
    const turn = turnsWith(name, {
      beforeRequest: (_, steps) => void log.push(`after step ${steps.at(-1)?.index}`),
      afterReply: ({ target }, { outcome, usage }) =>
        log.push(`${target.model} ${outcome} ${usage.input}+${usage.output}`),
    });
    expect(await turn({ replies: [step(1), step(2), ANSWER] })).toMatchObject({ text: ANSWER, requests: 3 });
    expect(log).toEqual([undefined, 0, 1].flatMap((index) => [`after step ${index}`, "m finished 100+10"]));
  });

  test("a refused turn never reaches the program, and the next one does", async () => {
    const endings = ["Paused."];
    const turn = turnsWith(name, { beforeRequest: () => ({ ending: endings.pop() }) });
    expect(await turn({ replies: ["First."] })).toMatchObject({ answer: "Paused.", isFailure: false, requests: 0 });
    expect(await turn({ replies: [ANSWER] })).toMatchObject({ answer: ANSWER, requests: 1 });
  });

  test("an ending between two steps is the turn's answer", async () => {
    const turn = turnsWith(name, { beforeRequest: (_, steps) => steps[0]?.index === 1 && { ending: "Enough." } });
    const result = await turn({ replies: [step(1), step(2), step(3), ANSWER] });
    expect(result).toMatchObject({ answer: "Enough.", isFailure: false, requests: 2, calls: [{ n: 1 }, { n: 2 }] });
  });

  test("a note reaches a model that goes on, and never follows the answer", async () => {
    const turn = turnsWith(name, { beforeRequest: (_, steps) => steps[0]?.index === 0 && { note: "Mind." } });
    expect(await turn({ replies: [step(1), step(2), ANSWER] })).toMatchObject({ received: ["Mind."], requests: 3 });
    // Codex's second request is under way before the note exists.
    const received = name === "codex" ? [] : ["Mind."];
    expect(await turn({ replies: [step(1), ANSWER] })).toMatchObject({ received, requests: 2 });
  });

  test("a job that loops twice fails, and so does its fallback, but not the next job", async () => {
    const failedRuns = createFailedRuns();
    const runKeys = ["first", "first", "next"];
    const findOrigin = () => ({ caller: {}, trigger: "cron", runKey: runKeys.shift() });
    const turn = turnsWith(name, failedRuns, { findOrigin, onFailure: failedRuns.add });
    expect(await turn({ replies: [LOOP], hangs: true })).toMatchObject({ isFailure: true, requests: 2 });
    expect(await turn({ replies: [ANSWER] })).toMatchObject({ isFailure: true, requests: 0 });
    expect(await turn({ replies: [ANSWER] })).toMatchObject({ isFailure: false, answer: ANSWER });
  });
});
