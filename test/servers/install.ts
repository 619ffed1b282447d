// llama.cpp, Ollama and a small trained model, installed into a cache on first need.
import fs from "node:fs";
import path from "node:path";
import { execa } from "execa";
import { cached } from "../support/cache.ts";

export const MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct";
const MODEL_FILES = [
  "config.json",
  "generation_config.json",
  "model.safetensors",
  "special_tokens_map.json",
  "tokenizer.json",
  "tokenizer_config.json",
];

/** Each package gets a prefix of its own, since both bring a libggml and Ollama crashes on the other's. */
async function fromConda(name, version, program) {
  const args = ["create", "--yes", "--quiet", "--override-channels", "-c", "conda-forge", `${name}=${version}=cpu*`];
  const folder = await cached(`${name}-${version}`, (prefix) => execa("micromamba", [...args, "--prefix", prefix]));
  return path.join(folder, "bin", program);
}

async function downloadModel(folder) {
  fs.mkdirSync(folder, { recursive: true });
  for (const file of MODEL_FILES) {
    const response = await fetch(`https://huggingface.co/${MODEL}/resolve/main/${file}`);
    if (!response.ok) throw new Error(`Expected ${file} of ${MODEL}, but got HTTP ${response.status}.`);
    await fs.promises.writeFile(path.join(folder, file), response.body);
  }
}

/** Returns where everything is, as variables for the process that starts the servers. */
export const install = async () => ({
  GUARD_TEST_LLAMA: await fromConda("llama.cpp", "9222", "llama-server"),
  GUARD_TEST_OLLAMA: await fromConda("ollama", "0.24.0", "ollama"),
  GUARD_TEST_WEIGHTS: await cached(path.basename(MODEL), downloadModel),
});
