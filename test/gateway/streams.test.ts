import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { ANSWER, LOOP, OPENING, prose, repeatsIn } from "../support/replies.ts";
import { DIALECTS, useGateway } from "./gateway.ts";

const gateway = useGateway();
const saying = (text) => ({ blocks: [{ text }], paceMs: 5 });

describe.each(DIALECTS)("%s", (dialect) => {
  test("a healthy reply reaches the user whole", async () => {
    const { text, requests } = await gateway.turn([saying(prose(8000))], { dialect });
    expect(text).toBe(prose(8000));
    expect(requests).toMatchObject([{ dialect, hungUp: false }]);
  });

  test("a model that loops twice is cut twice, and the user is told", async () => {
    const { status, text, requests } = await gateway.turn([saying(LOOP)], { dialect });
    expect(status).toBe(200);
    expect(text).toContain(OPENING.trim());
    expect(text).toMatch(/LLM Stream Guard.*another model\.\]$/);
    expect(requests).toMatchObject([{ hungUp: true }, { hungUp: true }]);
  });

  test("after a loop the user gets the answer, and the next turn doesn't get the loop", async () => {
    const conversation = `recovered-${dialect}`;
    const answers = [
      { blocks: [{ thinking: "Let me see." }, { text: LOOP }] },
      { blocks: [{ thinking: "Again." }, { text: ANSWER }] },
    ];
    expect((await gateway.turn(answers, { dialect, conversation })).text).toContain(ANSWER);
    const [{ raw }] = (await gateway.turn([saying("Yes.")], { dialect, conversation })).requests;
    expect(raw).toContain(ANSWER);
    expect(repeatsIn(raw)).toBeLessThanOrEqual(3);
  });

  test("looping reasoning stays out of the next turn too", async () => {
    const conversation = `reasoning-${dialect}`;
    const answers = [{ blocks: [{ thinking: LOOP }] }, saying(ANSWER)];
    expect((await gateway.turn(answers, { dialect, conversation })).text).toContain(ANSWER);
    const [{ raw }] = (await gateway.turn([saying("Yes.")], { dialect, conversation })).requests;
    expect(repeatsIn(raw)).toBeLessThanOrEqual(3);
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

test("status knows a gateway that keeps no record as unguarded", async () => {
  await expect
    .poll(
      async () => {
        fs.rmSync(path.join(gateway.state, "llm-stream-guard", "runs"), { recursive: true, force: true });
        return gateway.status();
      },
      { timeout: 20_000 },
    )
    .toMatchObject({ ok: false, gateways: [{ pid: gateway.pid, guarded: false }] });
});
