// Stands in for Codex or the Claude CLI, as its arguments say, with the messages that the real ones send.
//
// A turn's prompt is its script: { replies, noise, hangs, isDeaf, refuses }. Each request takes the next reply, and the
// last one is repeated. A reply is a text, a list of { text } | { thinking } | { tool, args, result, isError },
// { silent: true } or { breaksOff: text }. Lines with a `test` field tell the test what the program was sent.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setImmediate as nextTurn } from "node:timers/promises";

const write = (line) => process.stdout.write(`${line}\n`);
const send = (message) => write(JSON.stringify(message));
const scriptIn = (text) => (text.startsWith("{") ? JSON.parse(text) : undefined);
const threads = new Map();
/** By the id of a request of the program's: what takes the response. */
const awaited = new Map();

function ask(id, message) {
  send(message);
  return new Promise((resolve) => awaited.set(id, resolve));
}

/** With `hangs`, only an interrupt ends a text that is longer than 10,000 characters. */
async function stream(turn, text, deltaOf) {
  for (const line of turn.script.noise ?? []) write(typeof line === "number" ? `{"big":"${"é".repeat(line)}"}` : line);
  for (let at = 0; at < text.length && !turn.isInterrupted; at += 5) {
    if (!send(deltaOf(text.slice(at, at + 5)))) await once(process.stdout, "drain");
    if (at % 100 === 0) await nextTurn();
  }
  if (turn.script.hangs && text.length > 10_000) await turn.interrupted;
}

function newTurn(threadId, script) {
  const turn = { id: randomUUID(), threadId, script };
  turn.interrupted = new Promise((resolve) => {
    turn.interrupt = () => {
      turn.isInterrupted = !script.isDeaf;
      if (turn.isInterrupted) resolve();
    };
  });
  threads.set(threadId, turn);
  return turn;
}

/** Plays replies until one has no calls, and returns how the turn ended. */
async function play(turn, { begin, block, end, runCalls }) {
  const { replies } = turn.script;
  while (!turn.isInterrupted) {
    const reply = replies.length > 1 ? replies.shift() : replies[0];
    const blocks = Array.isArray(reply) ? reply : [{ text: reply.breaksOff ?? reply }];
    send({ test: { threadId: turn.threadId, isRequest: true } });
    if (reply.silent) await turn.interrupted;
    else begin?.();
    for (const [index, each] of blocks.entries()) if (!turn.isInterrupted) await block(each, index);
    if (turn.isInterrupted) break;
    if (reply.breaksOff !== undefined) return { status: "failed" };
    const calls = blocks.filter(({ tool }) => tool);
    end(calls);
    if (calls.length === 0) return { status: "completed", text: blocks.map(({ text }) => text ?? "").join("") };
    await runCalls(calls);
  }
  return { status: "interrupted" };
}

async function codex({ id, method, params, result }) {
  if (!method) return awaited.get(id)(result);
  const { threadId } = params;
  const earlier = threads.get(threadId);
  const refuse = (message) => send({ id, error: { code: -32600, message } });
  const script = method === "turn/start" && scriptIn(params.input[0].text);
  if (!script) for (const { text } of params.input ?? []) send({ test: { threadId, received: text } });
  if (method !== "turn/start") {
    if ((params.turnId ?? params.expectedTurnId) !== earlier?.id) return refuse("no such turn");
    send({ id, result: method === "turn/steer" ? { turnId: earlier.id } : {} });
    return method === "turn/interrupt" && earlier.interrupt();
  }
  // As the gateway's relay does.
  if (!script && (earlier.script.refuses || params.responsesapiClientMetadata?.thread !== threadId))
    return refuse("no");
  const turn = newTurn(threadId, script ?? earlier.script);
  const tell = (name, fields) => ({ method: name, params: { threadId, turnId: turn.id, ...fields } });
  const callItem = ({ tool, args }) => ({ type: "dynamicToolCall", id: randomUUID(), tool, arguments: args });
  const reportUsage = () =>
    send(tell("thread/tokenUsage/updated", { tokenUsage: { last: { inputTokens: 100, outputTokens: 10 } } }));
  send({ id, result: { turn: { id: turn.id } } });
  send({ method: "turn/started", params: { threadId, turn: { id: turn.id } } });
  const { status, text } = await play(turn, {
    async block({ text: words, thinking, tool }) {
      if (tool) return;
      const item = { type: thinking ? "reasoning" : "agentMessage", id: randomUUID(), text: "", phase: null };
      const name = thinking ? "item/reasoning/textDelta" : "item/agentMessage/delta";
      send(tell("item/started", { item }));
      await stream(turn, thinking ?? words, (delta) => tell(name, { itemId: item.id, delta }));
      if (!turn.isInterrupted) send(tell("item/completed", { item: { ...item, text: words } }));
    },
    end: (calls) => calls.length === 0 && reportUsage(),
    async runCalls(calls) {
      for (const call of calls) {
        const item = callItem(call);
        const contentItems = [{ type: "inputText", text: call.result ?? "" }];
        send(tell("item/started", { item }));
        send(tell("item/completed", { item: { ...item, contentItems, success: !call.isError } }));
      }
      reportUsage();
      // The real Codex goes on at once, and so races an interrupt. This one waits, so that a test's counts are exact.
      const ping = randomUUID();
      await ask(ping, { id: ping, method: "ping" });
    },
  });
  const items = status === "completed" ? [{ type: "agentMessage", text }] : [];
  send({ method: "turn/completed", params: { threadId, turn: { id: turn.id, status, items } } });
}

let stepHook;

async function claude({ type, request_id, request, response, message }) {
  const earlier = threads.get("only");
  if (type === "control_response") return awaited.get(response.request_id)(response.response);
  if (type === "control_request") {
    send({ type: "control_response", response: { subtype: "success", request_id } });
    stepHook ??= request.hooks?.PostToolBatch?.[0].hookCallbackIds[0];
    return request.subtype === "interrupt" && earlier.interrupt();
  }
  const script = scriptIn(message.content);
  const failure = { type: "result", subtype: "error_during_execution", is_error: true };
  if (!script) send({ test: { received: message.content } });
  if (!script && earlier.script.refuses) return send(failure);
  const turn = newTurn("only", script ?? earlier.script);
  const event = (fields) => ({ type: "stream_event", event: fields, parent_tool_use_id: null });
  const whole = (role, content) => send({ type: role, message: { role, content }, parent_tool_use_id: null });
  const callIds = [];
  const { status, text: result } = await play(turn, {
    begin: () => send(event({ type: "message_start", message: { id: randomUUID(), usage: { input_tokens: 100 } } })),
    async block({ text, thinking, tool, args }, index) {
      const field = tool ? "partial_json" : thinking ? "thinking" : "text";
      const kind = tool ? "input_json" : field;
      const block = tool ? { type: "tool_use", id: randomUUID(), name: tool } : { type: field };
      send(event({ type: "content_block_start", index, content_block: block }));
      await stream(turn, text ?? thinking ?? JSON.stringify(args), (piece) =>
        event({ type: "content_block_delta", index, delta: { type: `${kind}_delta`, [field]: piece } }),
      );
      if (tool && !turn.isInterrupted) {
        callIds.push(block.id);
        whole("assistant", [{ ...block, input: args }]);
      }
      send(event({ type: "content_block_stop", index }));
    },
    end(calls) {
      const delta = { stop_reason: calls.length > 0 ? "tool_use" : "end_turn" };
      send(event({ type: "message_delta", delta, usage: { output_tokens: 10 } }));
      send(event({ type: "message_stop" }));
    },
    async runCalls(calls) {
      for (const { result: content = "", isError } of calls)
        whole("user", [{ type: "tool_result", tool_use_id: callIds.shift(), content, is_error: isError }]);
      if (!stepHook) return;
      const id = randomUUID();
      const call = { subtype: "hook_callback", callback_id: stepHook, input: {} };
      const { hookSpecificOutput } = await ask(id, { type: "control_request", request_id: id, request: call });
      if (hookSpecificOutput) send({ test: { received: hookSpecificOutput.additionalContext } });
    },
  });
  send(
    status === "completed" ? { type: "result", subtype: "success", is_error: false, num_turns: 1, result } : failure,
  );
}

process.stdout.setMaxListeners(0);
const program = process.argv.includes("app-server") ? codex : claude;
createInterface(process.stdin).on("line", (line) => program(JSON.parse(line)));
