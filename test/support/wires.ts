// Each dialect's frames for a reply made of blocks. Every reply reports 100 tokens in and 10 out.
const pieces = (text) => text.match(/.{1,5}/gsu) ?? [];
export const data = (event) => `data: ${JSON.stringify(event)}\n\n`;
const named = (event) => `event: ${event.type}\n${data(event)}`;
const hasCall = (blocks) => blocks.some(({ tool }) => tool);

function* completions(blocks, id) {
  const envelope = { id: `chatcmpl-${id}`, object: "chat.completion.chunk", created: 1767225600, model: "m" };
  const chunk = (delta, reason = null) => data({ ...envelope, choices: [{ index: 0, delta, finish_reason: reason }] });
  yield chunk({ role: "assistant", content: "" });
  let index = -1;
  for (const { text, thinking, tool, args } of blocks) {
    if (tool) {
      index++;
      const call = { index, id: `call_${id}_${index}`, type: "function", function: { name: tool, arguments: "" } };
      yield chunk({ tool_calls: [call] });
    }
    for (const piece of pieces(text ?? thinking ?? JSON.stringify(args))) {
      if (tool) yield chunk({ tool_calls: [{ index, function: { arguments: piece } }] });
      else yield chunk(thinking ? { reasoning_content: piece } : { content: piece });
    }
  }
  yield chunk({}, hasCall(blocks) ? "tool_calls" : "stop");
  yield data({ ...envelope, choices: [], usage: { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 } });
  yield "data: [DONE]\n\n";
}

function* anthropic(blocks, id) {
  const usage = { input_tokens: 100, output_tokens: 1 };
  const message = { id: `msg_${id}`, type: "message", role: "assistant", model: "m", content: [], usage };
  yield named({ type: "message_start", message });
  yield named({ type: "ping" });
  for (const [index, { text, thinking, signature = `signed-${id}`, tool, args }] of blocks.entries()) {
    const delta = (fields) => named({ type: "content_block_delta", index, delta: fields });
    let block = thinking ? { type: "thinking", thinking: "", signature: "" } : { type: "text", text: "" };
    if (tool) block = { type: "tool_use", id: `toolu_${id}_${index}`, name: tool, input: {} };
    yield named({ type: "content_block_start", index, content_block: block });
    for (const piece of pieces(text ?? thinking ?? JSON.stringify(args))) {
      if (tool) yield delta({ type: "input_json_delta", partial_json: piece });
      else yield delta(thinking ? { type: "thinking_delta", thinking: piece } : { type: "text_delta", text: piece });
    }
    if (thinking) yield delta({ type: "signature_delta", signature });
    yield named({ type: "content_block_stop", index });
  }
  const stop = { stop_reason: hasCall(blocks) ? "tool_use" : "end_turn", stop_sequence: null };
  yield named({ type: "message_delta", delta: stop, usage: { output_tokens: 10 } });
  yield named({ type: "message_stop" });
}

function* responseItem({ text, thinking, tool, args }, id, output_index) {
  const at = { item_id: `${tool ? "fc" : thinking ? "rs" : "msg"}_${id}`, output_index };
  const whole = text ?? thinking ?? JSON.stringify(args);
  if (tool) {
    const item = { type: "function_call", id: at.item_id, call_id: `call_${id}`, name: tool, arguments: "" };
    yield { type: "response.output_item.added", output_index, item };
    for (const delta of pieces(whole)) yield { type: "response.function_call_arguments.delta", ...at, delta };
    yield { type: "response.function_call_arguments.done", ...at, arguments: whole };
    return { ...item, status: "completed", arguments: whole };
  }
  const [list, partEvent, textEvent, part] = thinking
    ? ["summary", "reasoning_summary_part", "reasoning_summary_text", { type: "summary_text" }]
    : ["content", "content_part", "output_text", { type: "output_text", annotations: [] }];
  const item = {
    id: at.item_id,
    [list]: [],
    ...(thinking ? { type: "reasoning" } : { type: "message", role: "assistant" }),
  };
  at[`${list}_index`] = 0;
  yield { type: "response.output_item.added", output_index, item };
  yield { type: `response.${partEvent}.added`, ...at, part: { ...part, text: "" } };
  for (const delta of pieces(whole)) yield { type: `response.${textEvent}.delta`, ...at, delta };
  yield { type: `response.${textEvent}.done`, ...at, text: whole };
  yield { type: `response.${partEvent}.done`, ...at, part: { ...part, text: whole } };
  return { ...item, status: "completed", [list]: [{ ...part, text: whole }] };
}

function* responseEvents(blocks, id) {
  const response = { id: `resp_${id}`, object: "response", created_at: 1767225600, model: "m", output: [] };
  const output = [];
  yield { type: "response.created", response: { ...response, status: "in_progress" } };
  yield { type: "response.in_progress", response: { ...response, status: "in_progress" } };
  for (const [output_index, block] of blocks.entries()) {
    output.push(yield* responseItem(block, `${id}_${output_index}`, output_index));
    yield { type: "response.output_item.done", output_index, item: output.at(-1) };
  }
  const usage = { input_tokens: 100, output_tokens: 10, total_tokens: 110 };
  yield { type: "response.completed", response: { ...response, status: "completed", output, usage } };
}

function* responses(blocks, id) {
  let count = 0;
  for (const event of responseEvents(blocks, id)) yield named({ ...event, sequence_number: count++ });
}

function* google(blocks) {
  const chunk = (part, finishReason) => {
    const usageMetadata = { promptTokenCount: 100, candidatesTokenCount: finishReason && 10 };
    const candidate = { content: { role: "model", parts: [part] }, finishReason, index: 0 };
    return `data: ${JSON.stringify({ candidates: [candidate], usageMetadata, modelVersion: "m" })}\r\n\r\n`;
  };
  for (const { text, thinking, tool, args } of blocks) {
    if (tool) yield chunk({ functionCall: { name: tool, args } });
    else for (const piece of pieces(text ?? thinking)) yield chunk({ text: piece, thought: thinking && true });
  }
  yield chunk({ text: "" }, "STOP");
}

function* ollama(blocks) {
  const line = (fields, rest = { done: false }) => {
    const message = { role: "assistant", content: "", ...fields };
    return `${JSON.stringify({ model: "m", created_at: "2026-01-01T00:00:00Z", message, ...rest })}\n`;
  };
  for (const { text, thinking, tool, args } of blocks) {
    if (tool) yield line({ tool_calls: [{ function: { name: tool, arguments: args } }] });
    else for (const piece of pieces(text ?? thinking)) yield line(thinking ? { thinking: piece } : { content: piece });
  }
  yield line({}, { done: true, done_reason: "stop", prompt_eval_count: 100, eval_count: 10 });
}

const chat = (prompt) => ({ model: "m", stream: true, messages: [{ role: "user", content: prompt }] });

/** `address` and `request(prompt)` make a request without an SDK. */
export const WIRES = {
  "openai-completions": {
    path: /\/chat\/completions$/,
    address: "/v1/chat/completions",
    request: chat,
    frames: completions,
  },
  "openai-responses": {
    path: /\/responses$/,
    address: "/v1/responses",
    request: (prompt) => ({ model: "m", stream: true, input: prompt }),
    frames: responses,
  },
  anthropic: { path: /\/messages$/, address: "/v1/messages", request: chat, frames: anthropic },
  google: {
    path: /:streamGenerateContent$/,
    address: "/v1beta/models/m:streamGenerateContent?alt=sse",
    request: (prompt) => ({ contents: [{ role: "user", parts: [{ text: prompt }] }] }),
    frames: google,
  },
  ollama: { path: /\/api\/chat$/, address: "/api/chat", request: chat, frames: ollama, type: "application/x-ndjson" },
};

export const ask = (fetch, url, dialect, { prompt = "Which port is it?", ...init } = {}) =>
  fetch(url + WIRES[dialect].address, {
    method: "POST",
    body: JSON.stringify(WIRES[dialect].request(prompt)),
    ...init,
  });
