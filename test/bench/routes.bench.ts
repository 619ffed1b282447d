// The CPU that the guard adds to each delta on the other routes, beside what it adds on fetch.
import { once } from "node:events";
import { createInterface } from "node:readline";
import { PassThrough, Readable } from "node:stream";
import { createLoopsLayer } from "../../src/layers/loops/layer.ts";
import { createAgentTransport } from "../../src/transport/agent/agent.ts";
import { openClaude } from "../../src/transport/claude/claude.ts";
import { openCodex } from "../../src/transport/codex/codex.ts";
import { createFetchTransport } from "../../src/transport/fetch/fetch.ts";
import { joinPipes } from "../../src/transport/harness/pipes.ts";
import { Guard } from "../../src/turn/guard.ts";
import { prose } from "../support/replies.ts";
import { firstMessage, readEvents, scriptedStream } from "../support/routes.mjs";
import { WIRES } from "../support/wires.ts";
import { fetchOf, readAndParse } from "./client.ts";
import { compare, cpuMs, printRatio } from "./measure.ts";

const TEXT = prose(40_000);
const DELTAS = TEXT.match(/.{1,5}/gsu);
const ID = "01a2ae30-a542-79e0-91b6-ac7da9dc0229";
const fail = (cause) => process.exit(console.error(cause) ?? 1);
const guard = new Guard({ layers: [createLoopsLayer({ policyFor: () => ({}), onEvent: fail })], onFault: fail });

/** `job(isGuarded)` reads one reply. Returns microseconds. */
async function addedToDelta(job) {
  const times = await compare({ baseline: () => job(false), subject: () => job(true), rounds: 31, clock: cpuMs });
  return (1000 * (times.subject - times.baseline)) / DELTAS.length;
}

function byFetch() {
  const chunks = [...WIRES["openai-responses"].frames([{ text: TEXT }], ID)].map((frame) => Buffer.from(frame));
  const bare = fetchOf(() => chunks.values());
  return (isGuarded) => readAndParse(isGuarded ? createFetchTransport(guard)(bare) : bare, "openai-responses");
}

function byStreamFunction() {
  const { send } = scriptedStream([[{ text: TEXT }]]);
  const guarded = createAgentTransport(guard).wrap(send);
  return (isGuarded) => readEvents((isGuarded ? guarded : send)({ id: "m" }, { messages: [] }, {}));
}

/** One line a chunk, with the fields that the real program sends. */
function byHarness(name, open, first, lineOf) {
  const chunks = [first, ...DELTAS.map(lineOf)].map((message) => Buffer.from(`${JSON.stringify(message)}\n`));
  return (isGuarded) => {
    const next = chunks.values();
    const pipes = {
      stdin: new PassThrough(),
      stdout: new Readable({ read: () => pipes.stdout.push(next.next().value ?? null) }),
    };
    if (isGuarded) joinPipes(pipes, open, { guard, warn: fail });
    pipes.stdin.write(`${JSON.stringify(firstMessage(name, {}, ID))}\n`);
    return once(createInterface(pipes.stdout).on("line", JSON.parse), "close");
  };
}

const ROUTES = {
  "WebSocket and Bedrock": byStreamFunction(),
  Codex: byHarness("codex", openCodex, { id: ID, result: { turn: { id: ID } } }, (delta) => ({
    method: "item/agentMessage/delta",
    params: { threadId: ID, turnId: ID, itemId: ID, delta },
    emittedAtMs: 1767225600000,
  })),
  "the Claude CLI": byHarness("claude", openClaude, { type: "system" }, (text) => ({
    type: "stream_event",
    event: { type: "content_block_delta", index: 0, delta: { type: "text_delta", text } },
    session_id: ID,
    parent_tool_use_id: null,
    uuid: ID,
  })),
};
for (const [name, job] of Object.entries(ROUTES)) {
  const times = { baseline: await addedToDelta(byFetch()), subject: await addedToDelta(job) };
  printRatio(`added to a delta of ${name}, beside fetch's`, times, { target: 1.5, unit: "µs" });
}
