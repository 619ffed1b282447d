import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { count } from "../../src/util/printable.ts";
import type { Scene } from "./stage.ts";

const STEPS = 60;
const GIVES_UP = "I give up.";

/** An agent: it answers each call of the model with `result`, until the model only talks. */
const AGENT = `export default async ({ url, tasks }) => Promise.all(tasks.map(async ({ command, result }) => {
  const messages = [{ role: "user", content: command }];
  for (let calls = 0; ; calls++) {
    const response = await fetch(url, { method: "POST", body: JSON.stringify({ model: "demo", messages }) });
    const [{ message }] = (await response.json()).choices;
    if (!message.tool_calls) return { calls, reply: message.content };
    messages.push(message, { role: "tool", tool_call_id: message.tool_calls[0].id, content: result });
  }
}));`;

const TASKS = [
  { command: "sleep 5; cat rollout.txt", result: "2 of 3 replicas" },
  { command: "cat app.conf", result: "cat: app.conf: No such file or directory" },
];

/** A model that runs the command of its prompt again and again, and heeds no note. */
async function answer(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
  const { messages } = JSON.parse(Buffer.concat(await request.toArray()).toString());
  const call = { name: "exec", arguments: JSON.stringify({ command: messages[0].content }) };
  const calling = { tool_calls: [{ id: `call_${messages.length}`, type: "function", function: call }] };
  const message = { role: "assistant", ...(messages.length > 2 * STEPS ? { content: GIVES_UP } : calling) };
  response.writeHead(200, { "content-type": "application/json" });
  response.end(JSON.stringify({ choices: [{ index: 0, message }] }));
}

export const stuckScene: Scene = {
  title: "A run goes round in circles",
  async play(stage) {
    const server = http.createServer(answer).listen(0, "127.0.0.1");
    await once(server, "listening");
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1/chat/completions`;
    try {
      const [waiting, stuck] = await stage.run(AGENT, { url, tasks: TASKS });
      return {
        rows: [
          ["waiting for a rollout", `looks ${count(waiting.calls, "time")}`],
          ["the same failing command", `runs ${count(stuck.calls, "time")}`],
        ],
        shown: stuck.reply === GIVES_UP ? undefined : stuck.reply,
      };
    } finally {
      server.close();
    }
  },
};
