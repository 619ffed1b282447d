import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { ANSWER, LOOP, OPENING, prose, repeatsIn } from "../../support/replies.ts";
import { DIALECTS, gateway } from "../gateway.ts";

const saying = (text) => ({ blocks: [{ text }], paceMs: 5 });

describe.each(DIALECTS)("%s", (dialect) => {
  test("a model that loops twice is cut twice, and the user is told", async () => {
    const { status, text, requests } = await gateway.turn([saying(LOOP)], { dialect });
    expect(status).toBe(200);
    expect(text).toContain(OPENING.trim());
    expect(text).toMatch(/LLM Stream Guard.*another model\.\]$/);
    expect(requests).toMatchObject([{ hungUp: true }, { hungUp: true }]);
  });

  test("after a loop in text or in reasoning the user gets the answer, and later turns don't get the loop", async () => {
    const turn = (...answers) => gateway.turn(answers, { dialect, conversation: `recovered-${dialect}` });
    const first = await turn(
      { blocks: [{ thinking: "Let me see." }, { text: LOOP }] },
      { blocks: [{ thinking: "Again." }, { text: ANSWER }] },
    );
    expect(first.text).toContain(ANSWER);

    const second = await turn({ blocks: [{ thinking: LOOP }] }, saying("It is open."));
    expect(second.text).toContain("It is open.");
    const { raw } = second.requests[0];
    expect(raw).toContain(ANSWER);
    expect(repeatsIn(raw)).toBeLessThanOrEqual(3);

    // A healthy reply reaches the user whole.
    const third = await turn(saying(prose(8000)));
    expect(third.text).toBe(prose(8000));
    expect(third.requests).toMatchObject([{ dialect, hungUp: false }]);
    expect(repeatsIn(third.requests[0].raw) - repeatsIn(raw)).toBeLessThanOrEqual(3);
  });

  test("the call that was cut never runs, and the next one does", async () => {
    const [cut, good] = ["cut", "good"].map((name) => path.join(gateway.workspace, `${name}-${dialect}.txt`));
    const writing = (file, content) => ({ blocks: [{ tool: "write", args: { path: file, content } }] });
    await gateway.turn([writing(cut, LOOP), writing(good, ANSWER), saying("Written.")], { dialect });
    expect(fs.existsSync(cut)).toBe(false);
    expect(fs.readFileSync(good, "utf8")).toBe(ANSWER);
  });
});

test("status sees the gateway from the inside", async () => {
  await gateway.turn([saying("Hello.")]);
  await expect
    .poll(async () => (await gateway.status()).gateways[0].patches.undici.seen, { timeout: 20_000 })
    .toBeGreaterThan(0);
  expect(await gateway.status()).toMatchObject({
    ok: true,
    gateways: [{ guarded: true, patches: { fetch: { state: "held" }, undici: { state: "held" } } }],
  });
  expect(gateway.log()).not.toMatch(/\[LLM Stream Guard\] (?!redline)/);
});
