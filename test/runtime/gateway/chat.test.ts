import { expect, onTestFinished, test } from "vitest";
import { tidyChats } from "../../../runtime/gateway/chat.ts";
import { HOOK_RUNNER_HOLDER } from "../../../src/openclaw/releases.ts";
import { noticeFor } from "../../../src/turn/notice.ts";
import { ANSWER, OPENING, UNIT } from "../../support/replies.ts";

const HOOK = "reply_payload_sending";
const notice = (eventId, asksAgain) => `\n\n${noticeFor("text", { eventId }, asksAgain)}`;
const looped = OPENING + UNIT.repeat(20);
const start = (OPENING + UNIT).trim();

/** The gateway's runner of hooks, after a cut reply for each list of events. */
function runnerAfter(...replies) {
  const hookRunner = { hasHooks: () => false, runReplyPayloadSending: async () => undefined };
  const key = Symbol.for(HOOK_RUNNER_HOLDER);
  globalThis[key] = { hookRunner };
  onTestFinished(() => delete globalThis[key]);
  replies.forEach(tidyChats({ failOpen: (_, action) => action() }));
  const deliver = async (text) =>
    (await hookRunner.runReplyPayloadSending({ payload: { text } }))?.payload.text ?? text;
  return { hookRunner, deliver };
}
const RECOVERED = [["aaaa1111"]];

test("after a recovery the person reads the start and the answer", async () => {
  const { deliver } = runnerAfter(...RECOVERED);
  expect(await deliver(`${looped}${notice("aaaa1111", true)}\n\n${ANSWER}`)).toBe(`${start}\n\n${ANSWER}`);
});

test("an open fence is closed again", async () => {
  const { deliver } = runnerAfter(...RECOVERED);
  expect(await deliver(`\`\`\`\n${looped}\n\`\`\`${notice("aaaa1111", true)}\n\n${ANSWER}`)).toBe(
    `\`\`\`\n${start}\n\`\`\`\n\n${ANSWER}`,
  );
});

test("after two loops one notice stays", async () => {
  const { deliver } = runnerAfter(["aaaa1111", "bbbb2222"]);
  const last = notice("bbbb2222", false);
  expect(await deliver(`${looped}${notice("aaaa1111", true)}\n\n${looped}${last}`)).toBe(start + last);
});

test("another's notice is only a quotation", async () => {
  const text = `${looped}${notice("cccc3333", true)}\n\nThat is what it said.`;
  expect(await runnerAfter(...RECOVERED).deliver(text)).toBe(text);
});

test("the hook, which switches live previews off, is there only while such a reply is on its way", async () => {
  expect(runnerAfter().hookRunner.hasHooks(HOOK)).toBe(false);
  const { hookRunner, deliver } = runnerAfter(...RECOVERED);
  expect([HOOK, "message_sending"].map((name) => hookRunner.hasHooks(name))).toEqual([true, false]);
  await deliver(`${looped}${notice("aaaa1111", true)}`);
  expect(hookRunner.hasHooks(HOOK)).toBe(false);
});
