// What holds for a reply on every route.
import { expect, test } from "vitest";
import { ANSWER, LOOP, prose } from "../../support/replies.ts";

export const saying = (text) => ({ blocks: [{ text }], paceMs: 5 });

/** `shell(command)` is the route's call that runs a command. */
export function testReplies(gateway, model, shell) {
  const turn = (answers, options) => gateway.turn(answers, { model, ...options });
  const hangUpsOf = (requests) => expect.poll(() => requests.map(({ hungUp }) => hungUp));
  const thinkingThen = (thinking, text) => ({ blocks: [{ thinking }, { text }], paceMs: 5 });

  test("a healthy reply reaches the user whole", async () => {
    const { text, requests } = await turn([thinkingThen("Let me see.", prose(8000))]);
    expect(text).toBe(prose(8000));
    await hangUpsOf(requests).toEqual([false]);
  });

  test.each([false, true])("after a loop the user gets the answer (streaming: %s)", async (stream) => {
    const answers = [thinkingThen("Let me see.", LOOP), thinkingThen("Again.", ANSWER)];
    const { text, requests } = await turn(answers, { stream });
    expect(text.slice(-ANSWER.length)).toBe(ANSWER);
    await hangUpsOf(requests).toEqual([true, false]);
  });

  test("looping reasoning is cut", async () => {
    const { text, requests } = await turn([thinkingThen(LOOP, "Too late."), saying(ANSWER)]);
    expect(text.slice(-ANSWER.length)).toBe(ANSWER);
    await hangUpsOf(requests).toEqual([true, false]);
  });

  test.each([false, true])("a second loop ends the reply with a notice (streaming: %s)", async (stream) => {
    const { text, requests } = await turn([saying(LOOP)], { stream });
    expect(text).toMatch(/LLM Stream Guard.*another model\.\]$/);
    await hangUpsOf(requests).toEqual([true, true]);
  });

  test("a second attempt that is refused ends the reply with a notice", async () => {
    const { status, text } = await turn([saying(LOOP), { status: 400 }]);
    expect({ status, text }).toEqual({ status: 200, text: expect.stringMatching(/another model\.\]$/) });
  });

  test("a run that repeats one failing command gets a note, and is then ended", async () => {
    const failing = { blocks: [shell("cat missing.conf")] };
    const { status, text, requests } = await turn((_, index) => (index < 30 ? failing : saying("I give up.")));
    expect({ status, text }).toEqual({ status: 200, text: expect.stringMatching(/^LLM Stream Guard ended this run/) });
    expect(requests.findIndex(({ raw }) => raw.includes("you are going round in circles"))).toBeGreaterThan(4);
    expect(requests.length).toBeLessThan(15);
  });

  test("a second attempt can run a command, and the next turn goes on from it", async () => {
    const conversation = `going-on-${model}`;
    const { text, requests } = await turn([saying(LOOP), { blocks: [shell("echo $((6 * 707))")] }, saying(ANSWER)], {
      conversation,
    });
    expect(text.slice(-ANSWER.length)).toBe(ANSWER);
    expect(requests.at(-1).raw).toContain("4242");
    expect((await turn([saying("Yes.")], { conversation })).text).toBe("Yes.");
  });
}
