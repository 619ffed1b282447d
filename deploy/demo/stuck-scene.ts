import type http from "node:http";
import { readAudit } from "../../src/events/read-audit.ts";
import type { Json } from "../../src/json/json.ts";
import { count } from "../../src/util/printable.ts";
import { calling, sendMessage, withModel } from "./model.ts";
import type { Scene } from "./stage.ts";

/** The model gives up after this many calls. That is enough to be slowed, and too few for the holds to grow long. */
const STEPS = 40;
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
  { command: "cat app.conf", result: "cat: app.conf: No such file or directory\n\n(Command exited with code 1)" },
];

/** A model that runs the command of its prompt again and again, and heeds no note. */
function answer({ messages }: Json, response: http.ServerResponse): void {
  const givesUp = messages.length > 2 * STEPS;
  sendMessage(response, givesUp ? { content: GIVES_UP } : calling(messages[0].content, messages.length));
}

export const stuckScene: Scene = {
  title: "A run goes round in circles",
  play: (stage) =>
    withModel(answer, async (url) => {
      const [waiting, stuck] = await stage.run(AGENT, { url, tasks: TASKS });
      let pace = "at full speed";
      await readAudit(stage.state, (entry) => {
        if (entry.event === "stuck" && entry.outcome === "slowed") pace = `slowed from look ${entry.times}`;
      });
      return {
        rows: [
          ["waiting for a rollout", `looks ${count(waiting.calls, "time")}`],
          ["its polling", pace],
          ["the same failing command", `runs ${count(stuck.calls, "time")}`],
        ],
        shown: stuck.reply === GIVES_UP ? undefined : stuck.reply,
      };
    }),
};
