import { createLoopDetector } from "../../dist/index.js";
import { asToolArgs, chineseProse, prose, REPETITIVE_WORK, times } from "../support/texts.ts";
import { compare, cpuMs, printAmount, printRatio } from "./measure.ts";

const deltasOf = (text) => text.match(/[\s\S]{1,4}/gu);
const replies = (count, write) => Array.from({ length: count }, (_, seed) => deltasOf(write(seed + 1)));
const code = (seed) => times(150, (line) => `  const item${line} = await load("${prose(40, seed * 1000 + line)}");`);

function stream(deltas, options) {
  const detector = createLoopDetector(options);
  for (const delta of deltas) {
    if (detector.push(delta)) throw new Error(`${options.preset} cut a healthy text, so it did less work`);
  }
  return detector;
}

const WORKLOADS = [
  ["replies of 300 characters", "text", replies(100, (seed) => prose(300, seed))],
  ["replies of 2,500", "text", replies(100, (seed) => prose(2500, seed))],
  ["replies of 8,000", "text", replies(50, (seed) => prose(8000, seed))],
  ["reasoning of 100,000", "thinking", replies(4, (seed) => prose(100_000, seed))],
  ["Chinese, 8,000", "text", replies(50, (seed) => chineseProse(8000, seed))],
  ["a table of figures, 16,000", "text", replies(20, () => REPETITIVE_WORK["a loan schedule"])],
  ["files as tool arguments, 11,000", "tool-args", replies(10, (seed) => asToolArgs(code(seed)))],
];
const CHARS_A_ROUND = 2_000_000;

console.log("  CPU time a character in 4-character deltas, balanced / ratio:");
for (const [name, channel, texts] of WORKLOADS) {
  const chars = texts.reduce((sum, deltas) => sum + deltas.join("").length, 0);
  const laps = Math.ceil(CHARS_A_ROUND / chars);
  const job = (preset) => () => {
    for (let lap = 0; lap < laps; lap++) for (const deltas of texts) stream(deltas, { channel, preset });
  };
  const clock = async (run) => ((await cpuMs(run)) * 1e6) / (laps * chars);
  printRatio(name, await compare({ baseline: job("ratio"), subject: job("balanced"), clock }), {
    target: 1,
    unit: "ns",
  });
}

async function heldBytes() {
  // The engine keeps the text of the latest match alive, which may be a whole workload.
  /./.exec(" ");
  globalThis.gc();
  // Buffers are freed a moment after the collection.
  await new Promise((resolve) => setTimeout(resolve, 50));
  globalThis.gc();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

const CHANNELS_HELD = 30;

async function printMemory(length) {
  const deltas = deltasOf(chineseProse(length));
  const before = await heldBytes();
  const detectors = Array.from({ length: CHANNELS_HELD }, () => stream(deltas, { preset: "balanced" }));
  const kilobytes = ((await heldBytes()) - before) / 1024;
  // Both lists are used here, which keeps them alive through the measurement.
  const name = `memory a channel after ${deltas.join("").length.toLocaleString("en-US")} characters`;
  printAmount(name, kilobytes / detectors.length, { target: 128, unit: "KB" });
}

for (const length of [300, 10_000, 1_000_000]) await printMemory(length);
