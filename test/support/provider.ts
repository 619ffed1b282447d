// A scripted model provider on loopback, in five dialects, with every event that the real ones send.
import { once } from "node:events";
import http from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { WIRES } from "./wires.ts";

/**
 * `script(request, index)` gives each answer:
 *   { blocks: [{ text } | { thinking, signature } | { tool, args }], paceMs, edit(frames), hangs, resets }
 *   or { status }, or { frames, type }.
 */
export async function startProvider(script) {
  const provider = { requests: [], script };
  const server = http.createServer(async (incoming, response) => {
    const chunks = await incoming.toArray().catch(() => undefined);
    // A client may hang up before its request is whole.
    if (!chunks) return;
    const raw = Buffer.concat(chunks).toString();
    const [dialect, wire] = Object.entries(WIRES).find(([, { path }]) => path.test(incoming.url.split("?")[0])) ?? [];
    const request = { dialect, url: incoming.url, headers: incoming.headers, raw, sent: "", hungUp: false };
    request.body = raw.startsWith("{") ? JSON.parse(raw) : undefined;
    request.closed = once(response, "close").then(() => {
      request.hungUp = !response.writableEnded;
    });
    const index = provider.requests.push(request) - 1;
    const answer = await provider.script(request, index);
    if (answer.status) {
      response.writeHead(answer.status, { "content-type": "application/json", ...answer.headers });
      return response.end('{"error":{"message":"refused"}}');
    }
    const type = answer.type ?? wire?.type ?? "text/event-stream";
    response.writeHead(200, type ? { "content-type": type } : {});
    response.flushHeaders();
    const frames = answer.frames ?? wire.frames(answer.blocks, `${index}x${process.pid}`);
    let count = 0;
    for await (const frame of answer.edit ? answer.edit([...frames]) : frames) {
      if (response.destroyed) return;
      request.sent += frame;
      await new Promise((done) => response.write(frame, done));
      if (++count % 32 === 0) await sleep(answer.paceMs ?? 0);
    }
    if (answer.resets) response.destroy();
    else if (!answer.hangs) response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  provider.url = `http://127.0.0.1:${server.address().port}`;
  provider.server = server;
  provider.stop = () => {
    server.closeAllConnections();
    server.close();
  };
  return provider;
}

/** A script that gives these answers in turn, and then repeats the last. */
export const inTurn =
  (...answers) =>
  (_, index) =>
    answers[Math.min(index, answers.length - 1)];
