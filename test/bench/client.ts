// A provider and a client for the benchmarks of streams.
import { ask } from "../support/wires.ts";

/** From memory, so that no network code pads the baseline. The body is a byte stream, as fetch's is. */
export function fetchOf(frames, type = "text/event-stream") {
  return async () => {
    const next = frames();
    const pull = (controller) => {
      const { value, done } = next.next();
      if (done) controller.close();
      else controller.enqueue(new Uint8Array(value));
    };
    return new Response(new ReadableStream({ type: "bytes", pull }), { headers: { "content-type": type } });
  };
}

export async function readAndParse(fetch, dialect, onChunk) {
  const reader = (await ask(fetch, "http://127.0.0.1", dialect)).body.getReader();
  const decoder = new TextDecoder();
  let rest = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = (rest + decoder.decode(read.value, { stream: true })).split("\n");
    rest = lines.pop();
    for (const line of lines) if (line.includes("{")) JSON.parse(line.slice(line.indexOf("{")));
    onChunk?.();
  }
}
