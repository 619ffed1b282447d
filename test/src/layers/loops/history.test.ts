import { describe, expect, test } from "vitest";
import { guardFetch } from "../../../../src/index.ts";
import { CLIENTS } from "../../../support/clients.ts";
import { guarded } from "../../../support/guarded.ts";
import { ANSWER, LOOP, NEXT_REQUEST, OPENING, repeatsIn, UNIT } from "../../../support/replies.ts";
import { WIRES } from "../../../support/wires.ts";

const user = (content) => ({ role: "user", content });

/** What a guard that has seen nothing before sends on. */
async function sentOn(dialect, body, { headers, ...options } = {}) {
  const fetch = guardFetch(async (_, init) => new Response(init.body), options);
  const address = `http://127.0.0.1${WIRES[dialect].address}`;
  return (await fetch(address, { method: "POST", headers, body: JSON.stringify(body, null, 1) })).text();
}

async function afterReply(dialect, ...attempts) {
  const { url, fetch, requests } = await guarded(attempts.map((blocks) => ({ blocks })));
  const next = NEXT_REQUEST[dialect](await CLIENTS[dialect](url, fetch), UNIT.repeat(50));
  return { next, requests, sent: JSON.parse(await sentOn(dialect, next)) };
}

const turnsOf = (body) => body.messages ?? body.input ?? body.contents;

describe.each(Object.keys(NEXT_REQUEST))("%s", (dialect) => {
  test.each([
    ["text that was cut twice", [[{ text: LOOP }]], OPENING],
    ["reasoning that was cut twice", [[{ thinking: LOOP }]], "LLM Stream Guard"],
    ["text before an answer", [[{ text: LOOP }], [{ text: ANSWER }]], ANSWER],
    ["reasoning before an answer", [[{ thinking: LOOP }], [{ thinking: "Easy." }, { text: ANSWER }]], ANSWER],
  ])("%s goes back without its loop, and the user's repeats stay", async (_, attempts, kept) => {
    const { next, sent } = await afterReply(dialect, ...attempts);
    expect(repeatsIn(turnsOf(next).slice(0, -1))).toBeGreaterThan(10);
    expect(repeatsIn(turnsOf(sent).slice(0, -1))).toBeLessThanOrEqual(4);
    expect(JSON.stringify(sent)).toContain(kept.trim());
    expect(turnsOf(sent).at(-1)).toEqual(turnsOf(next).at(-1));
    expect(JSON.parse(await sentOn(dialect, sent))).toEqual(sent);
  });

  test("the repeats of the answer after a cut stay", async () => {
    const chorus = "Row, row, row your boat.\n".repeat(12);
    const { sent } = await afterReply(dialect, [{ text: LOOP }], [{ text: chorus }]);
    expect(JSON.stringify(sent)).toContain(JSON.stringify(chorus).slice(1, -1));
  });

  test("a reply that was not cut, a signed request and an observed one go on byte for byte", async () => {
    const healthy = (await afterReply(dialect, [{ text: UNIT.repeat(8) }])).next;
    expect(await sentOn(dialect, healthy)).toBe(JSON.stringify(healthy, null, 1));
    const { next } = await afterReply(dialect, [{ text: LOOP }]);
    for (const options of [{ headers: { "x-amz-content-sha256": "0" } }, { mode: "observe" }]) {
      expect(await sentOn(dialect, next, options)).toBe(JSON.stringify(next, null, 1));
    }
  });
});

test("a notice that the user pastes changes nothing", async () => {
  const { next } = await afterReply("ollama", [{ text: LOOP }]);
  const pasted = { model: "m", messages: [user(next.messages[1].content)] };
  expect(JSON.parse(await sentOn("ollama", pasted))).toEqual(pasted);
});

describe("Anthropic's signed thinking", () => {
  const signed = (thinking, signature) => ({ type: "thinking", thinking, signature });

  test("of a second attempt follows the very messages that it was written after", async () => {
    const attempts = [
      [{ thinking: "First.", signature: "one" }, { text: LOOP }],
      [{ thinking: "Second.", signature: "two" }, { text: ANSWER }],
    ];
    const { sent, requests } = await afterReply("anthropic", ...attempts);
    expect(sent.messages.slice(0, -2)).toEqual(requests[1].body.messages);
    expect(sent.messages.at(-2).content).toEqual([signed("Second.", "two"), { type: "text", text: ANSWER }]);
  });

  test("is never edited, and thinking that was cut before its signature is left out", async () => {
    const repetitive = UNIT.repeat(9);
    const { sent } = await afterReply(
      "anthropic",
      [{ thinking: repetitive, signature: "one" }, { text: LOOP }],
      [{ thinking: LOOP }],
    );
    expect(sent.messages[1].content.filter(({ type }) => type === "thinking")).toEqual([signed(repetitive, "one")]);
  });
});

test("items of an aborted response go back without ids or reasoning, and the stored ones with both", async () => {
  const { sent } = await afterReply(
    "openai-responses",
    [{ thinking: "First." }, { text: LOOP }],
    [{ thinking: "Second." }, { text: ANSWER }],
  );
  expect(sent.input.slice(1, -1).map(({ type, id }) => [type, id?.slice(0, 5)])).toEqual([
    ["message", undefined],
    ["reasoning", "rs_1x"],
    ["message", "msg_1"],
  ]);
});

test("a Gemini text that is collapsed loses its signature", async () => {
  const { sent } = await afterReply("google", [{ text: LOOP }]);
  expect(JSON.stringify(sent)).not.toContain("thoughtSignature");
});
