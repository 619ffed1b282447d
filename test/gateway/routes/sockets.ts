// The scripted provider over two more wires: OpenAI Responses on a WebSocket, and Bedrock's ConverseStream on HTTP/2.
import { once } from "node:events";
import http2 from "node:http2";
import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import zlib from "node:zlib";
import { WIRES } from "../../support/wires.ts";

/** Answers one request as the provider's script says. `wire` has `framesOf`, `send` and `isGone`. */
async function answer(provider, raw, wire) {
  const request = { raw, body: JSON.parse(raw), isSocket: true, hungUp: false };
  const index = provider.requests.push(request) - 1;
  const { blocks, paceMs = 0, status } = await provider.script(request, index);
  if (status) return wire.refuse(status);
  let count = 0;
  for (const frame of wire.framesOf(blocks, `${index}x${Date.now()}`)) {
    request.hungUp = wire.isGone();
    if (request.hungUp) return;
    wire.send(frame);
    if (++count % 16 === 0) await sleep(paceMs);
  }
}

export function serveWebSocket(provider, app) {
  const { WebSocketServer } = createRequire(`${app}/`)("ws");
  const framesOf = (blocks, id) =>
    [...WIRES["openai-responses"].frames(blocks, id)].map((frame) => frame.match(/^data: (.*)$/m)[1]);
  new WebSocketServer({ server: provider.server }).on("connection", (socket) => {
    const send = (text) => socket.send(text);
    const refuse = (status) =>
      send(JSON.stringify({ type: "error", status, error: { type: "invalid_request_error", message: "refused" } }));
    socket.on("error", () => {});
    socket.on("message", (data) => {
      // Codex warms a connection up with a request for nothing.
      if (JSON.parse(data).generate === false) framesOf([], "warm").forEach(send);
      else answer(provider, String(data), { framesOf, send, refuse, isGone: () => socket.readyState !== socket.OPEN });
    });
  });
}

/** AWS's event stream: the lengths and their checksum, headers, the payload, and the checksum of all that. */
function awsEvent(type, payload) {
  const fields = { ":event-type": type, ":message-type": "event", ":content-type": "application/json" };
  const headers = Object.entries(fields)
    .map(
      ([name, value]) => `${String.fromCharCode(name.length)}${name}\x07\0${String.fromCharCode(value.length)}${value}`,
    )
    .join("");
  const frame = Buffer.from(`${"\0".repeat(12)}${headers}${JSON.stringify(payload)}\0\0\0\0`);
  frame.writeUInt32BE(frame.length, 0);
  frame.writeUInt32BE(headers.length, 4);
  for (const at of [8, frame.length - 4]) frame.writeUInt32BE(zlib.crc32(frame.subarray(0, at)), at);
  return frame;
}

function* bedrockFrames(blocks, id) {
  yield awsEvent("messageStart", { role: "assistant" });
  for (const [contentBlockIndex, { text, thinking, tool, args }] of blocks.entries()) {
    const delta = (fields) => awsEvent("contentBlockDelta", { contentBlockIndex, delta: fields });
    const toolUse = { toolUseId: `call_${id}_${contentBlockIndex}`, name: tool };
    if (tool) yield awsEvent("contentBlockStart", { contentBlockIndex, start: { toolUse } });
    for (const piece of (text ?? thinking ?? JSON.stringify(args)).match(/.{1,5}/gsu)) {
      if (tool) yield delta({ toolUse: { input: piece } });
      else yield delta(thinking ? { reasoningContent: { text: piece } } : { text: piece });
    }
    if (thinking) yield delta({ reasoningContent: { signature: `signed-${id}` } });
    yield awsEvent("contentBlockStop", { contentBlockIndex });
  }
  yield awsEvent("messageStop", { stopReason: blocks.some(({ tool }) => tool) ? "tool_use" : "end_turn" });
  yield awsEvent("metadata", { usage: { inputTokens: 100, outputTokens: 10, totalTokens: 110 } });
}

export async function serveBedrock(provider) {
  const server = http2.createServer().on("stream", async (stream) => {
    stream.on("error", () => {});
    const chunks = [];
    await once(
      stream.on("data", (chunk) => chunks.push(chunk)),
      "end",
    );
    await answer(provider, String(Buffer.concat(chunks)), {
      framesOf: bedrockFrames,
      send(frame) {
        if (!stream.headersSent) stream.respond({ "content-type": "application/vnd.amazon.eventstream" });
        stream.write(frame);
      },
      refuse: (status) => stream.respond({ ":status": status, "x-amzn-errortype": "ValidationException" }),
      isGone: () => stream.closed || stream.destroyed,
    });
    stream.end();
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${server.address().port}`;
}
