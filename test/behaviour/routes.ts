// Every transport, and every dialect of fetch, behind one interface. Each plays the gateway for one turn.
//
// A reply is a string, a list of blocks ({ text }, { thinking } or { tool, args, result, isError }), REFUSED, SILENT or
// { breaksOff: text }. After a reply with calls the turn goes on with the next. Each reports 100 tokens in and 10 out.
import { onTestFinished } from "vitest";
import { ABILITIES } from "../../src/transport/abilities.ts";
import { createAgentTransport } from "../../src/transport/agent/agent.ts";
import { openClaude } from "../../src/transport/claude/claude.ts";
import { openCodex } from "../../src/transport/codex/codex.ts";
import { createFetchTransport } from "../../src/transport/fetch/fetch.ts";
import { joinPipes } from "../../src/transport/harness/pipes.ts";
import { CLIENTS } from "../support/clients.ts";
import { guardWith } from "../support/guard.ts";
import { inTurn, startProvider } from "../support/provider.ts";
import { readEvents, scriptedStream, spawnHarness, talkTo } from "../support/routes.mjs";
import { FORMS } from "../support/tool-requests.ts";

export const REFUSED = { refused: true };
export const SILENT = { silent: true };

const blocksOf = (reply) => (typeof reply === "string" ? [{ text: reply }] : reply);
/** The scripted calls, in the order in which they will be made. */
const scriptedCalls = (replies) => replies.flat().filter((block) => block.tool);
const callFor = (replies, args) =>
  scriptedCalls(replies).find((call) => JSON.stringify(call.args) === JSON.stringify(args));
const isAnswered = (call) => call?.result !== undefined;

function answerFor(reply) {
  if (reply.refused) return { status: 429 };
  if (reply.silent) return { frames: [], hangs: true };
  if (reply.breaksOff) return { blocks: [{ text: reply.breaksOff }], edit: (all) => all.slice(0, all.length / 2) };
  return { blocks: blocksOf(reply) };
}

async function overFetch(dialect, guard, replies) {
  const provider = await startProvider(inTurn(...replies.map(answerFor)));
  onTestFinished(provider.stop);
  const guarded = createFetchTransport(guard)(fetch);
  const [history, calls] = [[], []];
  // The SDK asks the first question, and the steps so far are added to its request.
  function withHistory(url, init) {
    const [body, steps] = [JSON.parse(init.body), FORMS[dialect].build(history)];
    for (const key of ["messages", "input", "contents"]) body[key]?.push(...steps[key]);
    return guarded(url, { ...init, body: JSON.stringify(body) });
  }
  for (let text = ""; ; ) {
    const reply = await CLIENTS[dialect](provider.url, withHistory);
    const made = reply.calls.map((args) => callFor(replies, args));
    text += reply.text;
    calls.push(...reply.calls);
    history.push(made.map((call) => ({ name: call?.tool, args: call?.args, text: call?.result })));
    if (made.some(isAnswered)) continue;
    await Promise.all(provider.requests.map(({ closed }) => closed));
    const sent = provider.requests.map(({ raw }) => raw);
    const wasReadToEnd = !provider.requests[0]?.hungUp;
    return { text, calls, sent, requests: sent.length, endsWell: reply.isWhole, isFailure: false, wasReadToEnd };
  }
}

async function overAgent(api, guard, replies) {
  const { send, requests } = scriptedStream(replies.map((reply) => (reply.refused ? "HTTP 429" : blocksOf(reply))));
  const stream = createAgentTransport(guard).wrap(send);
  const [messages, calls] = [[{ role: "user", content: "Which port is it?" }], []];
  for (let text = ""; ; ) {
    const { message, text: streamed } = await readEvents(stream({ id: "m", api }, { messages: [...messages] }, {}));
    const made = message.content.filter(({ type }) => type === "toolCall");
    const results = made.map(({ id, name, arguments: args }) => {
      const { result, isError } = callFor(replies, args) ?? {};
      return { role: "toolResult", toolCallId: id, toolName: name, isError, content: [{ type: "text", text: result }] };
    });
    text += streamed;
    calls.push(...made.map((call) => call.arguments));
    messages.push(message, ...results);
    if (made.some((call) => isAnswered(callFor(replies, call.arguments)))) continue;
    return {
      text,
      calls,
      sent: requests.map(({ context }) => JSON.stringify(context)),
      endsWell: /stop|toolUse/.test(message.stopReason),
      isFailure: message.stopReason === "error",
      requests: requests.length,
      wasReadToEnd: !requests[0]?.options.signal.aborted,
    };
  }
}

const OPEN = { codex: openCodex, claude: (link) => openClaude(link, "m") };

async function overHarness(name, guard, replies) {
  const child = spawnHarness(name);
  onTestFinished(() => child.kill());
  joinPipes(child, OPEN[name], { guard, warn: (error) => guard.fault(error) });
  const refuses = replies.includes(REFUSED);
  // With `hangs`, a loop goes on until the guard interrupts it.
  const turn = await talkTo(name, child)({ replies: replies.filter((reply) => !reply.refused), refuses, hangs: true });
  return { ...turn, sent: turn.received, endsWell: /completed|success/.test(turn.ending) && !turn.isFailure };
}

const routeOf = (name, can, over) => ({
  name,
  can,
  /** Has one turn. `options` are those of `guardWith`. `sent` is what the provider or the program was sent. */
  async run(replies, options) {
    const { guard, events, outcomes } = guardWith(options);
    return { ...(await over(guard, replies)), events, outcomes: outcomes() };
  },
});

export const ROUTES = [
  ...Object.keys(CLIENTS).map((name) => routeOf(name, ABILITIES.fetch, overFetch.bind(null, name))),
  routeOf("websocket", ABILITIES.agent, overAgent.bind(null, "openai-chatgpt-responses")),
  routeOf("bedrock", ABILITIES.agent, overAgent.bind(null, "bedrock-converse-stream")),
  ...Object.keys(OPEN).map((name) => routeOf(name, ABILITIES[name], overHarness.bind(null, name))),
];
