// A job that never repeats itself, so that only its cost gives it away. The days before it teach the guard what is usual.
import fs from "node:fs";
import type http from "node:http";
import path from "node:path";
import type { Json } from "../../src/json/json.ts";
import { dollars } from "../../src/util/dollars.ts";
import { count } from "../../src/util/printable.ts";
import { calling, sendMessage, withModel } from "./model.ts";
import type { Scene } from "./stage.ts";

const MODEL = { id: "large", cost: { input: 5, output: 25, cacheRead: 0.5, cacheWrite: 0 } };
/** Each request has a large context, most of it cached, and costs $0.45 at those prices. */
const USAGE = { prompt_tokens: 160_000, prompt_tokens_details: { cached_tokens: 100_000 }, completion_tokens: 4000 };
const STEP_USD = 0.45;
const WANDERING_STEPS = 220;
const DONE = "Done.";

/** An agent. Like OpenClaw 2026.9.6, it keeps a record of whose run it is in. It sets its clock back for earlier days. */
const AGENT = `export default async ({ url, runs }) => {
  const [now, results] = [Date.now, []];
  for (const [id, { daysAgo, steps, prompt, ...routing }] of runs.entries()) {
    const routingByRun = new Map([[id, { routing }]]);
    globalThis[Symbol.for("openclaw.agentEvents.executionContext")] = { getStore: () => ({ routingByRun }) };
    Date.now = () => now() - daysAgo * 86_400_000;
    const messages = [{ role: "user", content: prompt }];
    for (let paid = 0; ; ) {
      const body = JSON.stringify({ model: "${MODEL.id}", messages, metadata: { steps } });
      const { choices: [{ message }], usage } = await (await fetch(url, { method: "POST", body })).json();
      if (usage?.completion_tokens) paid++;
      if (!message.tool_calls) { results.push({ paid, reply: message.content }); break; }
      messages.push(message, { role: "tool", tool_call_id: message.tool_calls[0].id, content: crypto.randomUUID() });
    }
  }
  return results;
};`;

const job = (id: string, name: string) => ({ sessionKey: `agent:main:cron:${id}`, prompt: `[cron:${id} ${name}] Go.` });
const TRIAGE = job("7c1e", "inbox triage");
const DIGEST = job("2b9d", "morning digest");
const CHAT = { sessionKey: "agent:main:main", prompt: "What is new?" };
const HEARTBEAT = { sessionKey: "agent:main:main:heartbeat", prompt: "Check in.", isHeartbeat: true };

const RUNS = [
  ...[9, 13, 6, 11, 4, 12].flatMap((chatSteps, day, { length }) =>
    [
      { ...CHAT, steps: chatSteps },
      { ...HEARTBEAT, steps: 3 },
      { ...TRIAGE, steps: 4 },
      { ...DIGEST, steps: 2 },
    ].map((run) => ({ ...run, daysAgo: length - day })),
  ),
  { ...TRIAGE, steps: WANDERING_STEPS, daysAgo: 0 },
  { ...TRIAGE, steps: WANDERING_STEPS, daysAgo: 0 },
  { ...CHAT, steps: 5, daysAgo: 0 },
];

/** A model that reads another message at every step, for as many steps as the request says. */
function answer({ messages, metadata }: Json, response: http.ServerResponse): void {
  const step = (messages.length + 1) / 2;
  const message = step < metadata.steps ? calling(`cat inbox/${crypto.randomUUID()}.eml`, step) : { content: DONE };
  sendMessage(response, message, USAGE);
}

export const wanderScene: Scene = {
  title: "After an ordinary week, a cron job wanders off",
  play: (stage) =>
    withModel(answer, async (url) => {
      const providers = { demo: { baseUrl: new URL("/v1", url), models: [MODEL] } };
      const config = { models: { providers }, agents: { defaults: { model: `demo/${MODEL.id}` } } };
      fs.writeFileSync(path.join(stage.state, "openclaw.json"), JSON.stringify(config));
      const [first, second, chat] = (await stage.run(AGENT, { url, runs: RUNS })).slice(-3);
      const cost = ({ paid }: Json): string => `${count(paid, "step")}, ${dollars(paid * STEP_USD)}`;
      return {
        rows: [
          ["the job, with no step alike", cost(first)],
          ["the next time that it fires", cost(second)],
          ["the owner's own chat", chat.reply === DONE ? "is answered" : "was stopped"],
        ],
        shown: first.reply === DONE ? undefined : first.reply,
      };
    }),
};
