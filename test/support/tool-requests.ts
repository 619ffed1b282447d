// Requests with tool results in each provider's form. A conversation is a list of batches and of final replies (strings).

import { tools as anthropic } from "../../src/dialect/anthropic/tools.ts";
import { tools as google } from "../../src/dialect/google/tools.ts";
import { tools as completions } from "../../src/dialect/openai-completions/tools.ts";
import { tools as responses } from "../../src/dialect/openai-responses/tools.ts";
import { createCapper } from "../../src/layers/caps/cap.ts";
import { offerArguments } from "../../src/layers/caps/offer.ts";
import { parseSettings } from "../../src/settings/parse.ts";
import { HttpRequest } from "../../src/transport/fetch/request.ts";
import { atOnce } from "../../src/util/work.ts";

const numbered = (conversation) =>
  conversation.map((batch, at) =>
    Array.isArray(batch) ? batch.map((call, i) => ({ args: {}, id: `c${at}_${i}`, ...call })) : batch,
  );

const each = (conversation, ofBatch, ofReply) =>
  numbered(conversation).flatMap((batch) => (Array.isArray(batch) ? ofBatch(batch) : ofReply(batch)));

const reply = (content) => [
  { role: "assistant", content },
  { role: "user", content: "go on" },
];
const asFunctions = (offered) => offered.map((tool) => ({ type: "function", function: tool }));
const toolMessages = (body) => body.messages.filter(({ role }) => role === "tool").map(({ content }) => content);

export const FORMS = {
  "openai-completions": {
    traffic: completions,
    build: (conversation, offered = []) => ({
      model: "m",
      tools: asFunctions(offered),
      messages: each(
        conversation,
        (batch) => [
          {
            role: "assistant",
            tool_calls: batch.map(({ id, name, args }) => ({
              id,
              type: "function",
              function: { name, arguments: JSON.stringify(args) },
            })),
          },
          ...batch.map(({ id, text }) => ({ role: "tool", tool_call_id: id, content: text })),
        ],
        reply,
      ),
    }),
    results: toolMessages,
    schemas: (body) => body.tools.map((tool) => tool.function.parameters),
  },
  "openai-responses": {
    traffic: responses,
    build: (conversation, offered = []) => ({
      model: "m",
      tools: offered.map((tool) => ({ type: "function", ...tool })),
      input: each(
        conversation,
        (batch) => [
          { type: "message", role: "assistant", content: [{ type: "output_text", text: "Looking." }] },
          ...batch.map(({ id, name, args }) => ({
            type: "function_call",
            call_id: id,
            name,
            arguments: JSON.stringify(args),
          })),
          ...batch.map(({ id, text }) => ({ type: "function_call_output", call_id: id, output: text })),
        ],
        reply,
      ),
    }),
    results: (body) => body.input.flatMap((item) => item.output ?? []),
    schemas: (body) => body.tools.map((tool) => tool.parameters),
  },
  anthropic: {
    traffic: anthropic,
    build: (conversation, offered = []) => ({
      model: "m",
      tools: offered.map(({ parameters, ...tool }) => ({ ...tool, input_schema: parameters })),
      messages: each(
        conversation,
        (batch) => [
          {
            role: "assistant",
            content: batch.map(({ id, name, args }) => ({ type: "tool_use", id, name, input: args })),
          },
          {
            role: "user",
            content: batch.map(({ id, text }) => ({ type: "tool_result", tool_use_id: id, content: text })),
          },
        ],
        reply,
      ),
    }),
    results: (body) => body.messages.flatMap(({ content }) => content).flatMap((block) => block.content ?? []),
    schemas: (body) => body.tools.map((tool) => tool.input_schema),
  },
  google: {
    traffic: google,
    build: (conversation, offered = []) => ({
      tools: [
        {
          functionDeclarations: offered.map(({ parameters, ...tool }) => ({
            ...tool,
            parametersJsonSchema: parameters,
          })),
        },
      ],
      contents: each(
        conversation,
        (batch) => [
          { role: "model", parts: batch.map(({ name, args }) => ({ functionCall: { name, args } })) },
          {
            role: "user",
            parts: batch.map(({ name, text }) => ({ functionResponse: { name, response: { output: text } } })),
          },
        ],
        (text) => ["model", "user"].map((role) => ({ role, parts: [{ text }] })),
      ),
    }),
    results: (body) =>
      body.contents.flatMap(({ parts }) => parts).flatMap((part) => part.functionResponse?.response.output ?? []),
    schemas: (body) => body.tools[0].functionDeclarations.map((tool) => tool.parametersJsonSchema),
  },
  ollama: {
    traffic: completions,
    build: (conversation, offered = []) => ({
      model: "m",
      tools: asFunctions(offered),
      messages: each(
        conversation,
        (batch) => [
          {
            role: "assistant",
            content: "",
            tool_calls: batch.map(({ name, args }) => ({ function: { name, arguments: args } })),
          },
          ...batch.map(({ name, text }) => ({ role: "tool", tool_name: name, content: text })),
        ],
        reply,
      ),
    }),
    results: toolMessages,
    schemas: (body) => body.tools.map((tool) => tool.function.parameters),
  },
};

function rethrow(error) {
  throw error;
}

/** A capper whose store is a list. `show` returns the results as the model gets them. */
export function capperWith(caps = {}, options = {}) {
  const { settings, problems } = parseSettings(JSON.stringify({ caps }));
  if (problems.length > 0) throw new Error(problems[0].cause);
  const kept = [];
  const savings = [];
  const capResults = createCapper({
    settings: settings.caps,
    isObserving: false,
    keep: (_, whole) => ({ file: `/logs/${kept.includes(whole) ? kept.indexOf(whole) : kept.push(whole) - 1}` }),
    isKept: () => true,
    onFault: rethrow,
    ...options,
  });
  function* work(tools, body) {
    const request = new HttpRequest({ dialect: { tools }, body }, "", options.kept);
    const isCut = yield* capResults(request, (saving) => savings.push(saving));
    return (!options.isObserving && offerArguments(request.offered(), settings.caps)) || isCut;
  }
  const cap = (tools, body) => atOnce(work(tools, body));
  function show(conversation, { form = FORMS["openai-completions"], offered } = {}) {
    const body = form.build(conversation, offered);
    cap(form.traffic, body);
    return form.results(body);
  }
  return { cap, work, show, kept, savings };
}

export const shown = (name, args, text, caps = {}) => capperWith(caps).show([[{ name, args, text }]])[0];

export const strictCapper = (caps = {}, options = {}) => capperWith({ preset: "strict", ...caps }, options);
export const shownStrictly = (name, args, text, caps = {}) => shown(name, args, text, { preset: "strict", ...caps });
