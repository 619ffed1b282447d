// Ollama's messages and tools have the form of chat completions, with arguments as objects and ids optional.
export { tools } from "../openai-completions/tools.ts";
