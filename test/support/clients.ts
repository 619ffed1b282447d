// The providers' own SDKs, each reduced to: the text, the reasoning, the calls, and how the reply ended.
import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import { Ollama } from "ollama";
import OpenAI from "openai";
import { vi } from "vitest";

const messages = [{ role: "user", content: "Which port is it?" }];
const joined = (list, key) => list.map((item) => item[key] ?? "").join("");
const openai = (url, fetch) => new OpenAI({ apiKey: "none", baseURL: `${url}/v1`, fetch, maxRetries: 0 });

export const CLIENTS = {
  async "openai-completions"(url, fetch) {
    const stream = openai(url, fetch).chat.completions.stream({ model: "m", messages });
    let thinking = "";
    for await (const { choices } of stream) thinking += choices[0]?.delta.reasoning_content ?? "";
    const { choices, usage } = await stream.finalChatCompletion();
    const [{ message, finish_reason }] = choices;
    const calls = (message.tool_calls ?? []).map((call) => JSON.parse(call.function.arguments));
    return {
      text: message.content ?? "",
      thinking,
      calls,
      isWhole: /stop|tool_calls/.test(finish_reason),
      input: usage?.prompt_tokens,
    };
  },

  async "openai-responses"(url, fetch) {
    const stream = openai(url, fetch).responses.stream({ model: "m", input: messages });
    const events = [];
    for await (const event of stream) events.push(event);
    const { output, status, usage, id } = await stream.finalResponse();
    const deltas = (type) =>
      joined(
        events.filter((event) => event.type === `response.${type}.delta`),
        "delta",
      );
    const text = joined(
      output.flatMap((item) => item.content ?? []),
      "text",
    );
    const isWhole =
      status === "completed" &&
      text === deltas("output_text") &&
      events.every((event, i) => event.sequence_number === i);
    const calls = output.filter((item) => item.type === "function_call").map((item) => JSON.parse(item.arguments));
    return { text, thinking: deltas("reasoning_summary_text"), calls, isWhole, input: usage?.input_tokens, id, output };
  },

  async anthropic(url, fetch) {
    const client = new Anthropic({ apiKey: "none", baseURL: url, fetch, maxRetries: 0 });
    const { content, stop_reason, usage } = await client.messages
      .stream({ model: "m", max_tokens: 9000, messages })
      .finalMessage();
    const calls = content.filter((block) => block.type === "tool_use").map((block) => block.input);
    const isWhole = stop_reason === (calls.length > 0 ? "tool_use" : "end_turn");
    return {
      text: joined(content, "text"),
      thinking: joined(content, "thinking"),
      calls,
      isWhole,
      input: usage.input_tokens,
      output: usage.output_tokens,
      content,
    };
  },

  async google(url, fetch) {
    vi.stubGlobal("fetch", fetch);
    try {
      const { models } = new GoogleGenAI({ apiKey: "none", httpOptions: { baseUrl: url } });
      const chunks = [];
      for await (const chunk of await models.generateContentStream({ model: "m", contents: messages[0].content })) {
        chunks.push(chunk);
      }
      const parts = chunks.flatMap((chunk) => chunk.candidates[0].content.parts);
      return {
        text: joined(
          parts.filter((part) => !part.thought),
          "text",
        ),
        thinking: joined(
          parts.filter((part) => part.thought),
          "text",
        ),
        calls: parts.flatMap((part) => part.functionCall?.args ?? []),
        isWhole: chunks.at(-1).candidates[0].finishReason === "STOP",
        input: chunks.at(-1).usageMetadata?.promptTokenCount,
      };
    } finally {
      vi.unstubAllGlobals();
    }
  },

  async ollama(url, fetch) {
    const lines = [];
    for await (const line of await new Ollama({ host: url, fetch }).chat({ model: "m", messages, stream: true }))
      lines.push(line);
    const parts = lines.map((line) => line.message);
    const calls = parts.flatMap((part) => part.tool_calls ?? []).map((call) => call.function.arguments);
    const { done_reason, prompt_eval_count } = lines.at(-1);
    return {
      text: joined(parts, "content"),
      thinking: joined(parts, "thinking"),
      calls,
      isWhole: done_reason === "stop",
      input: prompt_eval_count,
    };
  },
};
