// `npm run bench:retry [LOOPS] [FILE]`: how often a second attempt ends well. docs/retry.md has the method.
import fs from "node:fs";
import { Ollama } from "ollama";
import { createLoopDetector } from "../../src/index.ts";
import { PROMPTS } from "./prompts.ts";
import { MODEL_NAME, startOllama } from "./servers.ts";

const SLOTS = 12;
const MAX_TOKENS = 640;
const PINNED_TEMPERATURES = [0, 0.2];
const RAISED_TEMPERATURE = 0.8;

// Spelled out, so that a name in a file of results means the same words whatever the guard ships.
const exchange = (note) => [
  { role: "assistant", content: "(My reply fell into a loop and was stopped.)" },
  { role: "user", content: note },
];
const NOTES = {
  none: [],
  explaining: exchange(
    "LLM Stream Guard stopped your last reply because it kept repeating itself. No tool call in it was run. " +
      "Give that reply again from the start, or make the tool call again, without repeating yourself. " +
      "Don't mention this note.",
  ),
  short: exchange("No tool call was run. Do what I asked above, from the start. Keep it short."),
};
const VARIANTS = [false, true].flatMap((isRaised) => Object.keys(NOTES).map((note) => ({ note, isRaised })));

async function attempt(host, messages, temperature, seed) {
  const options = { temperature, seed, num_predict: MAX_TOKENS };
  const stream = await new Ollama({ host }).chat({ model: MODEL_NAME, messages, options, stream: true });
  const detector = createLoopDetector();
  let text = "";
  try {
    for await (const { message, done_reason } of stream) {
      text += message.content;
      if (detector.push(message.content)) return { ending: "loop", text };
      if (done_reason === "length") return { ending: "limit", text };
    }
  } catch (error) {
    // Ollama ends a run of equal tokens by closing the stream, with no last frame.
    if (error.message.includes("Did not receive done")) return { ending: "loop", text };
    throw error;
  } finally {
    stream.abort();
  }
  return { ending: text.trim() ? "well" : "empty", text };
}

async function trial(host, { prompt, subject }, index) {
  const messages = [{ role: "user", content: prompt }];
  const temperature = PINNED_TEMPERATURES[index % PINNED_TEMPERATURES.length];
  const first = await attempt(host, messages, temperature, 2 * index);
  const seconds = [];
  for (const { note, isRaised } of first.ending === "loop" ? VARIANTS : []) {
    const heat = isRaised ? RAISED_TEMPERATURE : temperature;
    seconds.push({ note, isRaised, ...(await attempt(host, [...messages, ...NOTES[note]], heat, 2 * index + 1)) });
  }
  return { prompt, subject, temperature, first, seconds };
}

const loopsOf = (trials) => trials.filter(({ first }) => first.ending === "loop");

function rowOf(loops, { note, isRaised }) {
  const attempts = loops.map(({ subject, seconds }) => ({
    subject,
    ...seconds.find((second) => second.note === note && second.isRaised === isRaised),
  }));
  const ended = (how) => attempts.filter(({ ending }) => ending === how);
  return {
    note,
    temperature: isRaised ? RAISED_TEMPERATURE : "pinned",
    ...Object.fromEntries(["loop", "limit", "empty", "well"].map((how) => [how, ended(how).length])),
    // An apology ends well too, and answers nothing.
    "on the subject": ended("well").filter(({ text, subject }) => text.toLowerCase().includes(subject)).length,
  };
}

const [wanted = 100, file] = process.argv.slice(2);
const stored = file && fs.existsSync(file) ? fs.readFileSync(file, "utf8").split("\n").filter(Boolean) : [];
const trials = stored.map((line) => JSON.parse(line));
const isShort = () => loopsOf(trials).length < Number(wanted);

if (isShort()) {
  const { url, stop } = await startOllama(SLOTS);
  const queue = PROMPTS.entries();
  async function fillSlot() {
    for (const [index, request] of queue) {
      if (!isShort()) return;
      if (trials.some(({ prompt }) => prompt === request.prompt)) continue;
      const result = await trial(url, request, index);
      trials.push(result);
      if (file) fs.appendFileSync(file, `${JSON.stringify(result)}\n`);
      console.log(`${loopsOf(trials).length} loops in ${trials.length} prompts`);
    }
  }
  await Promise.all(Array.from({ length: SLOTS }, fillSlot)).finally(stop);
}

console.log(`Second attempts after ${loopsOf(trials).length} loops, from ${trials.length} prompts:`);
console.table(VARIANTS.map((variant) => rowOf(loopsOf(trials), variant)));
