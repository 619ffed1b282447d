// Stands in for Codex or the Claude CLI, as its arguments say, with the messages that the real ones send.
// A turn's prompt is its script: { replies: [text], noise, isDeaf, refuses }. Each later message gets the next reply.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setImmediate as nextTurn } from "node:timers/promises";

const write = (line) => process.stdout.write(`${line}\n`);
const send = (message) => write(JSON.stringify(message));
const scriptIn = (text) => (text.startsWith("{") ? JSON.parse(text) : undefined);

/** Returns whether it was interrupted. With `hangs`, only that ends a reply that is longer than 10,000 characters. */
async function stream(turn, text, deltaOf) {
  for (const line of turn.script.noise ?? []) write(typeof line === "number" ? `{"big":"${"é".repeat(line)}"}` : line);
  for (let at = 0; at < text.length && !turn.isInterrupted; at += 5) {
    if (!send(deltaOf(text.slice(at, at + 5)))) await once(process.stdout, "drain");
    if (at % 100 === 0) await nextTurn();
  }
  if (turn.script.hangs && text.length > 10_000) await turn.interrupted;
  return turn.isInterrupted;
}

function newTurn(script) {
  const turn = { id: randomUUID(), script };
  turn.interrupted = new Promise((resolve) => {
    turn.interrupt = () => {
      turn.isInterrupted = !script.isDeaf;
      if (turn.isInterrupted) resolve();
    };
  });
  return turn;
}

const threads = new Map();

async function codex({ id, method, params }) {
  const { threadId } = params;
  const earlier = threads.get(threadId);
  const refuse = (message) => send({ id, error: { code: -32600, message } });
  if (method !== "turn/start") {
    if ((params.turnId ?? params.expectedTurnId) !== earlier?.id) return refuse("no such turn");
    send({ id, result: method === "turn/steer" ? { turnId: earlier.id } : {} });
    return method === "turn/interrupt" && earlier.interrupt();
  }
  const script = scriptIn(params.input[0].text);
  // As the gateway's relay does.
  if (!script && (earlier.script.refuses || params.responsesapiClientMetadata?.thread !== threadId))
    return refuse("no");
  const turn = newTurn(script ?? earlier.script);
  threads.set(threadId, turn);
  const at = { threadId, turnId: turn.id };
  const item = { type: "agentMessage", id: randomUUID(), text: "", phase: null };
  send({ id, result: { turn: { id: turn.id } } });
  send({ method: "turn/started", params: { threadId, turn: { id: turn.id } } });
  send({ method: "item/started", params: { ...at, item } });
  const text = turn.script.replies.shift();
  const deltaOf = (delta) => ({ method: "item/agentMessage/delta", params: { ...at, itemId: item.id, delta } });
  const isCut = await stream(turn, text, deltaOf);
  if (!isCut) send({ method: "item/completed", params: { ...at, item: { ...item, text } } });
  const ending = isCut ? { status: "interrupted", items: [] } : { status: "completed", items: [{ ...item, text }] };
  send({ method: "turn/completed", params: { threadId, turn: { id: turn.id, ...ending } } });
}

async function claude({ type, request_id, message }) {
  const earlier = threads.get("only");
  if (type === "control_request") {
    send({ type: "control_response", response: { subtype: "success", request_id } });
    return earlier.interrupt();
  }
  const script = scriptIn(message.content);
  const failure = { type: "result", subtype: "error_during_execution", is_error: true };
  if (!script && earlier.script.refuses) return send(failure);
  const turn = newTurn(script ?? earlier.script);
  threads.set("only", turn);
  const event = (fields) => ({ type: "stream_event", event: fields, parent_tool_use_id: null });
  send(event({ type: "message_start" }));
  send(event({ type: "content_block_start", index: 0, content_block: { type: "text" } }));
  const result = turn.script.replies.shift();
  const deltaOf = (text) => event({ type: "content_block_delta", index: 0, delta: { type: "text_delta", text } });
  const isCut = await stream(turn, result, deltaOf);
  send(event({ type: "content_block_stop", index: 0 }));
  send(event({ type: "message_delta", delta: { stop_reason: isCut ? null : "end_turn" } }));
  send(event({ type: "message_stop" }));
  send(isCut ? failure : { type: "result", subtype: "success", is_error: false, num_turns: 1, result });
}

process.stdout.setMaxListeners(0);
const program = process.argv.includes("app-server") ? codex : claude;
createInterface(process.stdin).on("line", (line) => program(JSON.parse(line)));
