import type http from "node:http";
import type { Json } from "../../src/json/json.ts";
import { count } from "../../src/util/printable.ts";
import { calling, sendMessage, withModel } from "./model.ts";
import type { Scene } from "./stage.ts";

/** The model gives up after this many calls, unless it polls. */
const STEPS = 30;
const POLL = "cat job-status.txt";
const POLL_SECONDS = 2;
const GIVES_UP = "I give up.";

/** An agent: it answers each call of the model with `result`, until the model only talks or its time is up. */
const AGENT = `export default async ({ url, tasks }) => Promise.all(tasks.map(async ({ command, result, seconds = 50 }) => {
  const signal = AbortSignal.timeout(seconds * 1000);
  const messages = [{ role: "user", content: command }];
  for (let calls = 0; ; calls++) {
    const request = { method: "POST", body: JSON.stringify({ model: "demo", messages }), signal };
    const reply = await fetch(url, request).then((response) => response.json()).catch((error) => { if (!signal.aborted) throw error; });
    if (signal.aborted) return { calls };
    const [{ message }] = reply.choices;
    if (!message.tool_calls) return { calls, reply: message.content };
    messages.push(message, { role: "tool", tool_call_id: message.tool_calls[0].id, content: result });
  }
}));`;

const TASKS = [
  { command: "sleep 5; cat rollout.txt", result: "2 of 3 replicas" },
  { command: "cat app.conf", result: "cat: app.conf: No such file or directory\n\n(Command exited with code 1)" },
  { command: POLL, result: "done", seconds: POLL_SECONDS },
];

/** A model that runs the command of its prompt again and again, and heeds no note. */
function answer({ messages }: Json, response: http.ServerResponse): void {
  const givesUp = messages.length > 2 * STEPS && messages[0].content !== POLL;
  sendMessage(response, givesUp ? { content: GIVES_UP } : calling(messages[0].content, messages.length));
}

export const stuckScene: Scene = {
  title: "A run goes round in circles",
  play: (stage) =>
    withModel(answer, async (url) => {
      const [waiting, stuck, polling] = await stage.run(AGENT, { url, tasks: TASKS });
      return {
        rows: [
          ["waiting for a rollout", `looks ${count(waiting.calls, "time")}`],
          ["the same failing command", `runs ${count(stuck.calls, "time")}`],
          ["a runaway poll", `${count(polling.calls, "request")} in ${POLL_SECONDS} s`],
        ],
        shown: stuck.reply === GIVES_UP ? undefined : stuck.reply,
      };
    }),
};
