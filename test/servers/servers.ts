// Starts what run.ts installed. Each server gets one thread and a low priority, so that it can share a small machine.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";

export const MODEL_NAME = "small";
const CONTEXT_TOKENS = 1024;
const START_MS = 120_000;

const { GUARD_TEST_LLAMA, GUARD_TEST_OLLAMA, GUARD_TEST_WEIGHTS } = process.env;

const answers = (url) =>
  fetch(url).then(
    (response) => response.ok,
    () => false,
  );

async function serve(program, args, env, healthUrl) {
  const log = path.join(os.homedir(), `${path.basename(program)}.log`);
  const child = execa("nice", [program, ...args], {
    env: { OMP_NUM_THREADS: "1", MKL_NUM_THREADS: "1", ...env },
    stdout: "ignore",
    stderr: { file: log },
    buffer: false,
    reject: false,
  });
  const deadline = Date.now() + START_MS;
  while (!(await answers(healthUrl))) {
    if (child.exitCode !== null || Date.now() > deadline) {
      throw new Error(`${program} did not start:\n${fs.readFileSync(log, "utf8").slice(-2000)}`);
    }
    await sleep(200);
  }
  return async () => {
    child.kill();
    await child;
  };
}

/** Ollama also converts the weights, and `gguf` is the file that it made of them. */
export async function startOllama(slots = 1) {
  const url = "http://127.0.0.1:11434";
  const env = { OLLAMA_HOST: url, OLLAMA_NO_CLOUD: "1", OLLAMA_NUM_PARALLEL: `${slots}`, OLLAMA_FLASH_ATTENTION: "1" };
  const stop = await serve(GUARD_TEST_OLLAMA, ["serve"], env, `${url}/api/version`);
  // No penalty on repeats, as with llama.cpp and the hosted providers.
  const parameters = ["num_thread 1", `num_ctx ${CONTEXT_TOKENS}`, "repeat_penalty 1"];
  const modelfile = path.join(os.homedir(), "Modelfile");
  fs.writeFileSync(modelfile, [`FROM ${GUARD_TEST_WEIGHTS}`, ...parameters].join("\nPARAMETER "));
  const ollama = (...args) => execa(GUARD_TEST_OLLAMA, args, { env });
  await ollama("create", MODEL_NAME, "--quantize", "q8_0", "--file", modelfile);
  const { stdout } = await ollama("show", MODEL_NAME, "--modelfile");
  return { url, stop, gguf: stdout.match(/^FROM (.+)$/m)[1] };
}

export async function startLlama(gguf) {
  const url = "http://127.0.0.1:8080";
  const args = ["--model", gguf, "--port", "8080", "--threads", "1", "--parallel", "1", "--jinja"];
  const stop = await serve(GUARD_TEST_LLAMA, [...args, "--ctx-size", `${CONTEXT_TOKENS}`], {}, `${url}/health`);
  return { url, stop };
}
