import { describe, expect, onTestFinished, test } from "vitest";
import { fullLog, inGateway, seq } from "../../support/commands.ts";
import { startProvider } from "../../support/provider.ts";
import { FORMS } from "../../support/tool-requests.ts";

const PATHS = {
  "openai-completions": "/v1/chat/completions",
  "openai-responses": "/v1/responses",
  anthropic: "/v1/messages",
  google: "/v1beta/models/m:streamGenerateContent?alt=sse",
  ollama: "/api/chat",
};
const FLOOD = "seq 1 9000";
const WITH_PROGRAMS = { stateFiles: { "openclaw.json": "{ tools: { codeMode: true } }" } };

/** The gateway sends a request that holds a flood, the model calls `exec`, and the gateway runs the command. */
async function exchange(dialect, args, options = {}) {
  const provider = await startProvider(() => ({ blocks: [{ text: "Running it." }, { tool: "exec", args }] }));
  onTestFinished(provider.stop);
  const body = JSON.stringify({ ...FORMS[dialect].build([[{ name: "browser", text: seq(1, 5000) }]]), stream: true });
  const { seen, events } = await inGateway(
    `const ask = async () => (await fetch("${provider.url}${PATHS[dialect]}", { method: "POST", body: ${JSON.stringify(body)} })).text();
    const reply = await ask();
    const { stdout } = await shell("${FLOOD}");
    await ask();
    done({ reply, stdout });`,
    { ...WITH_PROGRAMS, ...options },
  );
  const [request] = provider.requests;
  const caps = events.filter(({ event }) => event === "cap");
  return { ...seen, caps, request, isAsSent: request.raw === body, result: FORMS[dialect].results(request.body)[0] };
}

describe.each(Object.keys(PATHS))("%s", (dialect) => {
  test("the request's result and the command that the model called for are cut, and each is recorded once", async () => {
    const { result, stdout, caps } = await exchange(dialect, { command: FLOOD });
    expect(fullLog(result)).toBe(seq(1, 5000));
    expect(fullLog(stdout)).toBe(seq(1, 9000));
    expect(caps).toMatchObject([
      { tier: "request", tool: "browser", outcome: "cut", keptOutBytes: seq(1, 5000).length - result.length },
      { tier: "process", tool: "exec", outcome: "cut" },
    ]);
  });
});

test("a command that a program started gets every byte", async () => {
  const { stdout } = await exchange("anthropic", { code: `await exec({ command: "${FLOOD}" })` });
  expect(stdout).toBe(seq(1, 9000));
});

test("with the breaker off, the reply is untouched and the command is still cut", async () => {
  const args = { command: FLOOD, note: "again ".repeat(3000) };
  const { stdout, reply, request } = await exchange("ollama", args, { settings: { breaker: { mode: "off" } } });
  expect(reply).toBe(request.sent);
  expect(stdout).toContain("TRUNCATED");
});

test.each([
  ["observe", ["observed"]],
  ["off", []],
])("with caps: %s, the request and the output are as they came", async (mode, outcomes) => {
  const { isAsSent, stdout, caps } = await exchange("google", { command: FLOOD }, { settings: { caps: { mode } } });
  expect([isAsSent, stdout]).toEqual([true, seq(1, 9000)]);
  expect(caps.map(({ outcome }) => outcome)).toEqual(outcomes);
});

test("the same flood gives the same result, by which the gateway knows a loop", async () => {
  const { seen } = await inGateway(`done([(await shell("${FLOOD}")).stdout, (await shell("${FLOOD}")).stdout])`);
  expect([seen[1], fullLog(seen[0])]).toEqual([seen[0], seq(1, 9000)]);
});

test("exec is exempt at the process too, however it is spelled", async () => {
  const { seen } = await inGateway(`done((await shell("${FLOOD}")).stdout)`, {
    settings: { caps: { exempt: ["Exec"] } },
  });
  expect(seen).toBe(seq(1, 9000));
});
