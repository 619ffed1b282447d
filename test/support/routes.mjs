// Does what the gateway does on the routes that fetch doesn't see. Plain JavaScript, so that a stand-in gateway can too.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import path from "node:path";
import { createInterface } from "node:readline";
import { setImmediate as nextTurn } from "node:timers/promises";

const ARGS = {
  codex: ["app-server"],
  claude: ["--input-format", "stream-json", "--output-format", "stream-json", "--model", "m"],
};

export const spawnHarness = (name) =>
  spawn(process.execPath, [path.join(import.meta.dirname, "harness.mjs"), ...ARGS[name]], {
    argv0: name,
    stdio: ["pipe", "pipe", "inherit"],
  });

export function firstMessage(name, script, threadId = "thread") {
  const text = JSON.stringify(script);
  const params = {
    threadId,
    model: "m",
    input: [{ type: "text", text }],
    responsesapiClientMetadata: { thread: threadId },
  };
  return name === "codex"
    ? { id: threadId, method: "turn/start", params }
    : { type: "user", message: { role: "user", content: text } };
}

/**
 * Makes a function that has one turn. It gives the streamed `text`, the `ending`, the last message's `answer`, the
 * `calls` that were made, every turn id that was met, and the `requests` and later messages that the program `received`.
 */
export function talkTo(name, child) {
  const open = new Map();
  const send = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
  if (name === "claude") send({ type: "control_request", request_id: "first", request: { subtype: "initialize" } });
  createInterface(child.stdout).on("line", (line) => {
    const { id, method, params, event, type, subtype, result, message, test } = line.startsWith("{")
      ? JSON.parse(line)
      : {};
    if (method === "ping") return send({ id, result: {} });
    const key = name === "codex" ? (params?.threadId ?? test?.threadId ?? id) : "only";
    const turn = open.get(key);
    if (!turn) return;
    const turnId = params?.turnId ?? params?.turn?.id ?? result?.turnId;
    if (turnId) turn.ids.add(turnId);
    if (test?.isRequest) turn.requests++;
    if (test?.received) turn.received.push(test.received);
    if (method === "item/completed" && params.item.arguments) turn.calls.push(params.item.arguments);
    if (type === "assistant") turn.calls.push(...message.content.flatMap(({ input }) => input ?? []));
    if (method === "item/agentMessage/delta") turn.text += params.delta;
    turn.text += event?.delta?.text ?? "";
    turn.onText?.(turn.text, (request, more) =>
      send({ id: key, method: request, params: { threadId: key, ...more(turnId) } }),
    );
    if (method !== "turn/completed" && type !== "result") return;
    const { text, calls, requests, received } = turn;
    const ending = params?.turn.status ?? subtype;
    const answer = params?.turn.items.at(-1)?.text ?? result;
    const isFailure = /^(failed|error)/.test(ending);
    open.delete(key);
    turn.resolve({ text, ending, answer, isFailure, calls, requests, received, ids: [...turn.ids] });
  });
  return (script, onText) =>
    new Promise((resolve) => {
      const key = name === "codex" ? randomUUID() : "only";
      open.set(key, { text: "", calls: [], requests: 0, received: [], ids: new Set(), resolve, onText });
      send(firstMessage(name, script, key));
    });
}

async function* eventsOf(answer, message, signal) {
  const failure = (reason) => ({ type: "error", reason, error: Object.assign(message, { stopReason: reason }) });
  const blocks = answer.breaksOff ? [{ text: answer.breaksOff }] : answer;
  yield { type: "start", partial: message };
  if (answer.silent)
    return yield await new Promise((done) => signal.addEventListener("abort", () => done(failure("aborted"))));
  for (const [contentIndex, { text, thinking, tool, args, async }] of blocks.entries()) {
    const kind = tool ? "toolcall" : thinking ? "thinking" : "text";
    const whole = text ?? thinking ?? JSON.stringify(args);
    const call = { type: "toolCall", id: `call_${contentIndex}|fc_1`, name: tool, arguments: args, async };
    const block = tool ? call : { type: kind, [kind]: "", [`${kind}Signature`]: "signed" };
    message.content.push(block);
    yield { type: `${kind}_start`, contentIndex, partial: message };
    for (let at = 0; at < whole.length; at += 5) {
      if (at % 500 === 0) await nextTurn();
      if (signal?.aborted) return yield failure("aborted");
      if (!tool) block[kind] += whole.slice(at, at + 5);
      yield { type: `${kind}_delta`, contentIndex, delta: whole.slice(at, at + 5), partial: message };
    }
    yield { type: `${kind}_end`, contentIndex, partial: message, ...(tool ? { toolCall: block } : { content: whole }) };
  }
  if (answer.breaksOff) return yield failure("error");
  message.usage = { input: 100, output: 10, cacheRead: 0, cacheWrite: 0 };
  message.stopReason = blocks.some(({ tool }) => tool) ? "toolUse" : "stop";
  yield { type: "done", reason: message.stopReason, message };
}

/** A stream function that gives these answers in turn: blocks, { silent }, { breaksOff }, or an error's text. */
export function scriptedStream(answers) {
  const requests = [];
  function send(model, context, options) {
    const blocks = answers[Math.min(requests.push({ context, options }), answers.length) - 1];
    const message = { role: "assistant", api: model.api, content: [] };
    const failure = { ...message, stopReason: "error", errorMessage: blocks };
    const events =
      typeof blocks === "object" ? eventsOf(blocks, message, options?.signal) : [{ type: "error", error: failure }];
    return {
      async *[Symbol.asyncIterator]() {
        yield* events;
      },
      result: async () => (typeof blocks === "object" ? message : failure),
    };
  }
  return { send, requests };
}

/** Reads a stream as the agent loop does. */
export async function readEvents(stream, onEvent) {
  let text = "";
  for await (const event of await stream) {
    onEvent?.(event);
    if (event.type === "text_delta") text += event.delta;
    if (event.type === "done" || event.type === "error") return { text, message: await stream.result() };
  }
  throw new Error("the stream had no last event");
}
