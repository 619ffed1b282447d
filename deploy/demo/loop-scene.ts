import type http from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { Json } from "../../src/json/json.ts";
import { NOTICE_LINE } from "../../src/turn/notice.ts";
import { count } from "../../src/util/printable.ts";
import { withModel } from "./model.ts";
import type { Scene } from "./stage.ts";

const HEALTHY = Array.from({ length: 60 }, (_, i) => `| worker-${i + 1} | ${8000 + i * 7} | ${(i * 37) % 100}% |`).join(
  "\n",
);
const LOOP = `The backup runs at night. ${"Wait, let me read the crontab once more. ".repeat(1500)}`;
const ANSWER = "The backup runs at 02:30.";

/** Asks an OpenAI-style server, and returns the text of its streamed reply. */
const CLIENT = `export default async ({ url, prompts }) => Promise.all(prompts.map(async (content) => {
  const body = JSON.stringify({ model: "demo", stream: true, messages: [{ role: "user", content }] });
  const lines = (await (await fetch(url, { method: "POST", body })).text()).match(/{.*}/g);
  return lines.map((line) => JSON.parse(line).choices[0].delta.content ?? "").join("");
}));`;

/** A model that loops on the question about the backup, and answers when it is asked again. */
async function answer({ messages }: Json, response: http.ServerResponse): Promise<void> {
  const text = !messages[0].content.includes("backup") ? HEALTHY : messages.length > 1 ? ANSWER : LOOP;
  const send = (delta: object, finish_reason?: string): boolean =>
    response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`);
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (let at = 0; at < text.length && !response.destroyed; at += 16) {
    send({ content: text.slice(at, at + 16) });
    if (at % 256 === 0) await sleep(1);
  }
  send({}, "stop");
  response.end("data: [DONE]\n\n");
}

export const loopScene: Scene = {
  title: "A model falls into a loop",
  play: (stage) =>
    withModel(answer, async (url) => {
      const [table, reply] = await stage.run(CLIENT, { url, prompts: ["List the workers.", "When is the backup?"] });
      return {
        rows: [
          ["a healthy, repetitive table", table === HEALTHY ? "arrives whole" : "was changed"],
          ["the looping reply", count(reply.length, "character")],
          ["the answer", reply.endsWith(ANSWER) ? `"${ANSWER}"` : "never comes"],
        ],
        shown: NOTICE_LINE.exec(reply)?.[0],
      };
    }),
};
