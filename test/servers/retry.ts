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

const exchange = (bridge, note) => [
  { role: "assistant", content: bridge },
  { role: "user", content: note },
];
// Spelled out, so that a name in a file of results means the same words whatever the guard ships.
const NOTES = {
  none: [],
  explaining: exchange(
    "(My reply fell into a loop and was stopped.)",
    "LLM Stream Guard stopped your last reply because it kept repeating itself. No tool call in it was run. " +
      "Give that reply again from the start, or make the tool call again, without repeating yourself. " +
      "Don't mention this note.",
  ),
  admitting: exchange(
    "Sorry, I got stuck repeating myself, so LLM Stream Guard stopped me and ran no tool call. Shall I start again?",
    "Yes, please do what I asked, from the start.",
  ),
  resuming: exchange(
    "Sorry, I got stuck repeating myself, so LLM Stream Guard stopped me and ran no tool call. Shall I start again?",
    "Yes, that is why I stopped your last reply. Now please do what I asked.",
  ),
};
const VARIANTS = [false, true].flatMap((isRaised) => Object.keys(NOTES).map((note) => ({ note, isRaised })));

const [wanted = 100, file] = process.argv.slice(2);
const lines = file && fs.existsSync(file) ? fs.readFileSync(file, "utf8").split("\n").filter(Boolean) : [];
// A prompt's last line is its latest state.
const trials = new Map(lines.map((line) => JSON.parse(line)).map((trial) => [trial.prompt, trial]));

function save(trial) {
  trials.set(trial.prompt, trial);
  if (file) fs.appendFileSync(file, `${JSON.stringify(trial)}\n`);
}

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

const secondOf = (trial, { note, isRaised }) =>
  trial.seconds.find((second) => second.note === note && second.isRaised === isRaised);
const hasLooped = (trial) => trial.first.ending === "loop";
const missingFrom = (trial) => (hasLooped(trial) ? VARIANTS.filter((variant) => !secondOf(trial, variant)) : []);
const finishedLoops = () => [...trials.values()].filter((trial) => hasLooped(trial) && missingFrom(trial).length === 0);

/** Makes the attempts that a prompt still lacks, so a run can be resumed and a new note meets the same loops. */
async function complete(host, { prompt, subject }, index) {
  const messages = [{ role: "user", content: prompt }];
  const temperature = PINNED_TEMPERATURES[index % PINNED_TEMPERATURES.length];
  if (!trials.has(prompt)) {
    save({ prompt, subject, temperature, first: await attempt(host, messages, temperature, 2 * index), seconds: [] });
  }
  const trial = trials.get(prompt);
  for (const { note, isRaised } of missingFrom(trial)) {
    const heat = isRaised ? RAISED_TEMPERATURE : temperature;
    const second = await attempt(host, [...messages, ...NOTES[note]], heat, 2 * index + 1);
    trial.seconds.push({ note, isRaised, ...second });
    save(trial);
  }
}

function rowOf(loops, { note, isRaised }) {
  const attempts = loops.map((trial) => ({ subject: trial.subject, ...secondOf(trial, { note, isRaised }) }));
  const ended = (how) => attempts.filter(({ ending }) => ending === how);
  return {
    note,
    temperature: isRaised ? RAISED_TEMPERATURE : "pinned",
    ...Object.fromEntries(["loop", "limit", "empty", "well"].map((how) => [how, ended(how).length])),
    // An apology ends well too, and answers nothing.
    "on the subject": ended("well").filter(({ text, subject }) => text.toLowerCase().includes(subject)).length,
  };
}

if (finishedLoops().length < Number(wanted)) {
  const { url, stop } = await startOllama(SLOTS);
  const queue = PROMPTS.entries();
  async function fillSlot() {
    for (const [index, request] of queue) {
      if (!trials.has(request.prompt) && [...trials.values()].filter(hasLooped).length >= Number(wanted)) continue;
      await complete(url, request, index);
      console.log(`${finishedLoops().length} of ${wanted} loops`);
    }
  }
  await Promise.all(Array.from({ length: SLOTS }, fillSlot)).finally(stop);
}

const loops = finishedLoops();
console.log(`Second attempts after ${loops.length} loops, from ${trials.size} prompts:`);
console.table(VARIANTS.map((variant) => rowOf(loops, variant)));
