// The providers' own SDKs, each reduced to the text of one greedy reply. They throw on a stream that ends badly.
import Anthropic from "@anthropic-ai/sdk";
import { Ollama } from "ollama";
import OpenAI from "openai";
import { MODEL_NAME } from "./servers.ts";

const MAX_TOKENS = 600;

const common = { model: MODEL_NAME, temperature: 0 };
const openai = (url, fetch) => new OpenAI({ apiKey: "none", baseURL: `${url}/v1`, fetch, maxRetries: 0 });

export const CLIENTS = {
  async completions(url, fetch, content) {
    const request = { ...common, max_tokens: MAX_TOKENS, messages: [{ role: "user", content }] };
    return await openai(url, fetch).chat.completions.stream(request).finalContent();
  },

  async responses(url, fetch, text) {
    const input = [{ type: "message", role: "user", content: [{ type: "input_text", text }] }];
    // The SDK's `stream` helper needs an `output` list in the first event, which llama.cpp leaves out.
    const request = { ...common, max_output_tokens: MAX_TOKENS, input, stream: true };
    let last;
    for await (const event of await openai(url, fetch).responses.create(request)) last = event;
    return last.response.output.flatMap((item) => item.content.map((part) => part.text)).join("");
  },

  async anthropic(url, fetch, content) {
    const client = new Anthropic({ apiKey: "none", baseURL: url, fetch, maxRetries: 0 });
    const request = { ...common, max_tokens: MAX_TOKENS, messages: [{ role: "user", content }] };
    return await client.messages.stream(request).finalText();
  },

  async native(host, fetch, content) {
    const options = { temperature: 0, num_predict: MAX_TOKENS };
    const request = { model: MODEL_NAME, options, messages: [{ role: "user", content }], stream: true };
    let text = "";
    for await (const { message } of await new Ollama({ host, fetch }).chat(request)) text += message.content;
    return text;
  },
};
