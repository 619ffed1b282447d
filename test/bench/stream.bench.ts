// The CPU that a client spends reading and parsing a stream, one frame a chunk, with and without the guard.
import { guardFetch } from "../../dist/index.js";
import { prose } from "../support/replies.ts";
import { ask, WIRES } from "../support/wires.ts";
import { fetchOf, readAndParse } from "./client.ts";
import { compare, cpuMs, printAmount, printRatio } from "./measure.ts";

const onEvent = () => {
  throw new Error("the benchmark's text was cut");
};
const guard = (fetch) => guardFetch(fetch, { onEvent, onFault: (error) => process.exit(console.error(error) ?? 1) });

for (const [dialect, { frames, type }] of Object.entries(WIRES)) {
  const chunks = [...frames([{ text: prose(40_000) }], "1")].map((frame) => Buffer.from(frame));
  const bare = fetchOf(() => chunks.values(), type);
  const guarded = guard(bare);
  const times = await compare({
    baseline: () => readAndParse(bare, dialect),
    subject: () => readAndParse(guarded, dialect),
    rounds: 21,
    clock: cpuMs,
  });
  printRatio(`${dialect}, ${chunks.length} frames`, times, { target: 2.3 });
}

/** What 100 open streams hold after 300,000 characters each, over what bare ones do. */
async function heldBy(wrap) {
  const text = prose(300_000).match(/.{1,200}/gsu);
  const chunks = text.map((content) =>
    Buffer.from(`data: ${JSON.stringify({ choices: [{ delta: { content } }] })}\n\n`),
  );
  const used = () => {
    for (let i = 0; i < 3; i++) globalThis.gc();
    return process.memoryUsage().heapUsed + process.memoryUsage().arrayBuffers;
  };
  const before = used();
  const readers = [];
  for (let i = 0; i < 100; i++) {
    readers.push(
      (await ask(wrap(fetchOf(() => chunks.values())), "http://127.0.0.1", "openai-completions")).body.getReader(),
    );
    for (const _ of chunks) await readers[i].read();
  }
  const held = used() - before;
  await Promise.all(readers.map((reader) => reader.cancel()));
  return held / readers.length / 1024;
}
printAmount("memory of an open stream", (await heldBy(guard)) - (await heldBy((fetch) => fetch)), {
  target: 128,
  unit: "KB",
});
