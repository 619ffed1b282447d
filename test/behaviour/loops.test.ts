// What a loop gets, on every route. A test is skipped only for what a transport declares that it can't do.
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { MAX_PROGRESSING_CHARS } from "../../src/layers/loops/detectors.ts";
import { tidied } from "../../src/turn/tidy.ts";
import { letters } from "../support/letters.ts";
import { ANSWER, LOOP, OPENING, prose, repeatsIn } from "../support/replies.ts";
import { REFUSED, ROUTES, SILENT } from "./routes.ts";

const GIVES_UP = /another model\.\]$/;
const write = (content) => ({ tool: "write", args: { content } });
const noticesIn = (text) => text.split("[LLM Stream Guard").length - 1;

describe.each(ROUTES)("$name", ({ can, run }) => {
  test("a healthy reply arrives whole, with no event", async () => {
    const text = prose(6000);
    expect(await run([[{ thinking: prose(2000, 2) }, { text }]])).toMatchObject({ text, endsWell: true, events: [] });
  });

  test("a loop is cut, and the second attempt continues the same reply", async () => {
    const { text, endsWell, wasReadToEnd, events, sent, requests } = await run([LOOP, ANSWER]);
    expect({ endsWell, requests }).toEqual({ endsWell: true, requests: 2 });
    expect(wasReadToEnd).toBeFalsy();
    expect(text).toMatch(
      new RegExp(`^${OPENING}.*Event ${events[0].id}. Asked the model again.]\\n\\n${ANSWER}$`, "s"),
    );
    expect(repeatsIn(text)).toBeLessThan(40);
    expect(events).toMatchObject([{ outcome: "retried", attempt: 1, channel: "text" }, { event: "recovered" }]);
    expect(sent.at(-1)).toContain("LLM Stream Guard");
    expect(repeatsIn(sent.at(-1))).toBe(0);
  });

  test("after looping reasoning the person gets the answer", async () => {
    const { text, events } = await run([[{ thinking: LOOP }], ANSWER]);
    expect([tidied(text), events[0].channel]).toEqual([ANSWER, "thinking"]);
  });

  test("a second loop gets a longer leash, and then the notice", async () => {
    const { text, endsWell, events, requests } = await run([LOOP, LOOP]);
    expect({ endsWell, requests }).toEqual({ endsWell: true, requests: 2 });
    expect(text).toMatch(GIVES_UP);
    expect(events).toMatchObject([{ outcome: "retried" }, { outcome: "ended", attempt: 2 }]);
    expect(events[1].chars).toBeGreaterThan(events[0].chars);
    expect([noticesIn(tidied(text)), repeatsIn(tidied(text))]).toEqual([1, 1]);
  });

  test.each([
    [0, ["ended"]],
    [2, ["retried", "retried", "recovered"]],
  ])("with retries at %i, the outcomes are %j", async (retries, outcomes) => {
    const turn = await run([LOOP, LOOP, ANSWER], { settings: { breaker: { retries } } });
    expect(turn).toMatchObject({ outcomes, endsWell: true, requests: retries + 1 });
    expect(turn.text).toMatch(retries === 0 ? GIVES_UP : /7070\.$/);
  });

  test.each([
    ["is refused", REFUSED],
    ["breaks off", { breaksOff: ANSWER.repeat(9) }],
  ])("where the second attempt %s, a chat gets one notice and no repeats", async (_, second) => {
    const { text, endsWell, events } = await run([LOOP, second]);
    expect({ endsWell, events: events.length }).toEqual({ endsWell: true, events: 1 });
    expect(text).toMatch(GIVES_UP);
    expect([noticesIn(tidied(text)), repeatsIn(tidied(text))]).toEqual([1, 1]);
  });

  test("a second attempt that stays silent is ended at its deadline", async () => {
    const setTimer = globalThis.setTimeout;
    const shortened = (action, ms, ...args) => setTimer(action, ms === 60_000 ? 300 : ms, ...args);
    const spy = vi.spyOn(globalThis, "setTimeout").mockImplementation(shortened);
    onTestFinished(() => spy.mockRestore());
    const { text, endsWell, events } = await run([LOOP, SILENT]);
    expect(endsWell).toBe(true);
    expect(text).toMatch(GIVES_UP);
    expect(events).toContainEqual(expect.objectContaining({ event: "silence", attempt: 2, seconds: 60 }));
  });

  test.each([
    ["observe", ["observed"]],
    ["off", []],
  ])("in %s a loop arrives whole", async (mode, outcomes) => {
    const text = LOOP.slice(0, 6000);
    expect(await run([text], { settings: { breaker: { mode } } })).toMatchObject({ text, outcomes });
  });

  test("forty letters that the model gives again arrive whole", async () => {
    const text = letters("English", 40);
    const turn = await run([text, text]);
    expect([tidied(turn.text), turn.outcomes]).toEqual([text, ["retried", "recovered"]]);
  });

  test.runIf(can.seeCallArguments)("only the second attempt's tool call arrives", async () => {
    const { calls, events } = await run([[write(LOOP)], [write(ANSWER)], "Done."]);
    expect([calls, events[0].channel]).toEqual([[{ content: ANSWER }], "tool-args"]);
  });

  test("three tools that are called for each of five tickers are no loop", async () => {
    const tickers = ["AAPL", "MSFT", "NVDA", "AMZN", "META"];
    const batch = ["quote", "news", "chart"].flatMap((tool) => tickers.map((ticker) => ({ tool, args: { ticker } })));
    expect(await run([batch, "Done."])).toMatchObject({ calls: { length: 15 }, events: [] });
  });

  test.runIf(can.reportFailure).each(["cron", "subagent", "heartbeat"])(
    "a %s's run that loops twice is a failure",
    async (trigger) => {
      expect(await run([LOOP, LOOP], { trigger })).toMatchObject({ isFailure: true, requests: 2 });
    },
  );
});

describe("repetition that moves on", () => {
  const { run } = ROUTES.find(({ name }) => name === "websocket");

  test.each(["German", "Russian", "Chinese"])("arrives in %s", async (language) => {
    const text = letters(language, 200);
    const turn = await run([text, text]);
    expect([tidied(turn.text), turn.outcomes]).toEqual([text, ["retried", "recovered"]]);
  });

  test("is cut past its bound, and is not tidied away, since no answer replaces it", async () => {
    const turn = await run([letters("English", 600)]);
    expect(turn.outcomes).toEqual(["retried", "ended"]);
    expect(tidied(turn.text)).toContain(letters("English", 600).slice(0, MAX_PROGRESSING_CHARS));
  });

  test("is cut where it falls into a plain loop", async () => {
    const turn = await run([letters("English", 40), letters("English", 40) + LOOP]);
    expect(turn.outcomes).toEqual(["retried", "ended"]);
    expect(tidied(turn.text)).toContain(letters("English", 39));
    expect(repeatsIn(tidied(turn.text))).toBeLessThanOrEqual(1);
  });
});
