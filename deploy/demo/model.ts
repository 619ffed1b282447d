import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import type { Json } from "../../src/json/json.ts";

/** Runs a scripted model on loopback while `use` lasts. `answer` gets the body of each request. */
export async function withModel<T>(
  answer: (body: Json, response: http.ServerResponse) => unknown,
  use: (url: string) => Promise<T>,
): Promise<T> {
  const server = http.createServer(async (request, response) => {
    try {
      await answer(JSON.parse(Buffer.concat(await request.toArray()).toString()), response);
    } catch {
      // A scene may hang up in the middle of a request.
      response.destroy();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  try {
    return await use(`http://127.0.0.1:${(server.address() as AddressInfo).port}/v1/chat/completions`);
  } finally {
    server.close();
  }
}

/** Answers with one whole message, in OpenAI's form. */
export function sendMessage(response: http.ServerResponse, message: object, usage?: object): void {
  response.writeHead(200, { "content-type": "application/json" });
  response.end(JSON.stringify({ choices: [{ index: 0, message: { role: "assistant", ...message } }], usage }));
}

export const calling = (command: string, id: number): object => ({
  tool_calls: [
    { id: `call_${id}`, type: "function", function: { name: "exec", arguments: JSON.stringify({ command }) } },
  ],
});
