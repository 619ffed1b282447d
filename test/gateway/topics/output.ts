import { once } from "node:events";
import http from "node:http";
import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { hasSupervisor } from "../../../src/openclaw/releases.ts";
import { fullLog, seq } from "../../support/commands.ts";
import { writeFiles } from "../../support/folders.ts";
import { FORMS } from "../../support/tool-requests.ts";
import { APP, beforeStart, DIALECTS, gateway, isDocumented, useSettings } from "../gateway.ts";

const mayFetchLoopback = isDocumented("tools/web-fetch.md", "dangerouslyAllowPrivateNetwork");
beforeStart(({ config }) => {
  // For the page that a test serves on loopback.
  if (mayFetchLoopback) config.tools.web = { fetch: { ssrfPolicy: { dangerouslyAllowPrivateNetwork: true } } };
});

const size = Buffer.byteLength;
const DONE = { blocks: [{ text: "Done." }] };
const FLOOD = "echo first; seq 1 100000; echo 'error: the cause'; seq 1 100000; echo last; exit 3";
const ROWS = Array.from({ length: 9000 }, (_, i) => `row ${i + 1} of a file that is much too long\n`).join("");
const textOf = (content) => (Array.isArray(content) ? content.map(({ text }) => text).join("") : content);
const resultsIn = ({ dialect, body }) => FORMS[dialect].results(body).map(textOf);

/** What the model sees after each of these calls. */
async function resultsAfter(calls, options) {
  const answers = calls.map(([tool, args]) => ({ blocks: [{ tool, args }] }));
  return resultsIn((await gateway.turn([...answers, DONE], options)).requests.at(-1));
}

let offeredTools;

/** A tool as this release offers it to the model, if it does. */
async function offered(tool) {
  offeredTools ??= (await gateway.turn([DONE])).requests[0].body.tools;
  return offeredTools.find((each) => each.function.name === tool)?.function;
}

/** A tool that is not offered is behind Tool Search. */
const deferred = async (tool, args) => ((await offered(tool)) ? [tool, args] : ["tool_call", { id: tool, args }]);

function expectFlood(seen) {
  expect(size(seen)).toBeLessThan(8192 + 800);
  expect(seen).toMatch(/^first.*\[line 100002\] error: the cause.*last\s+\(Command exited with code 3\)$/s);
  expect(fullLog(seen).split("\n")).toHaveLength(200_004);
}

describe.each(DIALECTS)("%s", (dialect) => {
  test("a flood keeps its ends, its error and its exit code, and a long read is a page", async () => {
    writeFiles(gateway.workspace, { "rows.txt": ROWS });
    const calls = [
      ["exec", { command: FLOOD, yieldMs: 60_000 }],
      ["read", { path: "rows.txt", offset: 1000 }],
    ];
    const [flood, page] = await resultsAfter(calls, { dialect });
    expectFlood(flood);
    const [, last, next] = /row (\d+) .*\n.*Use offset=(\d+) to continue\.$/.exec(page);
    expect(Number(next)).toBe(Number(last) + 1);
    expect(size(page)).toBeLessThan(12_288 + 600);
  });
});

test("so does a flood on a terminal", async () => {
  expectFlood(
    (await resultsAfter([["exec", { command: `test -t 1 && { ${FLOOD}; }`, pty: true, yieldMs: 60_000 }]]))[0],
  );
});

async function expectNoteAfterFlood(extra) {
  const text = `[LLM Stream Guard killed it. ${seq(1000, 1150).replaceAll("\n", " ")}]`;
  writeFiles(gateway.workspace, { "note.json": JSON.stringify({ version: 1, text }) });
  const notes = path.join(gateway.state, "llm-stream-guard", "kill-notes");
  const command = `seq 1 90000; mkdir -p ${notes}; cp note.json ${notes}/\${LLM_STREAM_GUARD_MARK#*:}.json; kill -9 $$`;
  expect((await resultsAfter([["exec", { command, yieldMs: 60_000, ...extra }]]))[0]).toContain(text);
}

test.each([{}, { pty: true }])("with %j, the watchdog's note is read whole after a flood", expectNoteAfterFlood);

describe("with the caps off", () => {
  useSettings({ caps: { mode: "off" } });
  test("the watchdog's note is read whole after a flood", () => expectNoteAfterFlood({}));
});

describe("with the logs moved to the workspace", () => {
  useSettings({ caps: { logs: { folder: ".openclaw/artifacts" } } });

  test("they can be read from there", async () => {
    const [seen] = await resultsAfter([
      [
        "exec",
        { command: "seq -w 100001 100190 | sed 's/$/ is a line that fits the limit/'", excludeFromContext: true },
      ],
    ]);
    expect(size(seen)).toBeLessThan(4096 + 600);
    const file = /full at (.+?)\]/.exec(seen)[1];
    expect(path.dirname(file)).toBe(path.join(gateway.workspace, ".openclaw/artifacts/exec"));
    expect((await resultsAfter([["read", { path: file, offset: 190 }]]))[0]).toMatch(/^100190 is/);
  });
});

test("a background command shows its latest line after a flood", async () => {
  const polls = [];
  const start = { command: "seq 1 90000; echo READY-$((1+1)); sleep 60", background: true };
  await gateway.turn((request) => {
    const [started, ...later] = resultsIn(request);
    if (!started) return { blocks: [{ tool: "exec", args: start }] };
    polls.splice(0, polls.length, ...later);
    const action = later.some((text) => text.includes("READY-2")) || later.length > 9 ? "kill" : "poll";
    const args = { action, sessionId: /session ([\w-]+)/.exec(started)[1], timeout: 1000 };
    return later.slice(0, -1).join("").includes("READY-2") || later.length > 10
      ? DONE
      : { blocks: [{ tool: "process", args }] };
  });
  expect(polls.join("")).toMatch(/TRUNCATED.*READY-2.*still running/s);
});

test("a skill is read whole, by read and by cat", async () => {
  const skill = `---\nname: long\ndescription: A long skill.\n---\n${ROWS.slice(0, 20_000)}The end.`;
  writeFiles(gateway.workspace, { "skills/long/SKILL.md": skill });
  const calls = [
    ["read", { path: "skills/long/SKILL.md" }],
    ["exec", { command: "cat skills/long/SKILL.md" }],
  ];
  expect(await resultsAfter(calls)).toEqual([skill, skill]);
});

test("a batch of parallel reads of data shares its limit", async () => {
  writeFiles(gateway.workspace, { "rows.txt": ROWS });
  const blocks = [1, 2, 3, 4, 5, 6].map((n) => ({
    tool: "read",
    args: { path: "rows.txt", offset: n * 1000 },
  }));
  const results = resultsIn((await gateway.turn([{ blocks }, DONE])).requests.at(-1));
  expect(results.map((text) => /Use offset=\d+ to continue/.test(text))).toEqual(Array(6).fill(true));
  expect(size(results.join(""))).toBeLessThanOrEqual(49_152);
});

test("the gateway takes safeLimit", async () => {
  for (const word of ["a", "b", "c"]) await gateway.turn([DONE], { conversation: "history", prompt: word });
  const [seen] = (
    await resultsAfter([await deferred("sessions_history", { sessionKey: "current", safeLimit: 2 })], {
      conversation: "history",
    })
  ).slice(-1);
  const result = JSON.parse(seen);
  expect(JSON.parse(result.result?.content[0].text ?? seen).messages).toHaveLength(2);
});

test("a cursor leads on inside one huge line", async ({ skip }) => {
  skip(!(await offered("read")).parameters.properties.cursor);
  const line = seq(1, 20_000).replaceAll("\n", "é");
  writeFiles(gateway.workspace, { "line.txt": line });
  const [first] = await resultsAfter([["read", { path: "line.txt" }]]);
  const cursor = Number(/offset=1, cursor=(\d+)/.exec(first)[1]);
  const [second] = await resultsAfter([["read", { path: "line.txt", offset: 1, cursor }]]);
  const both = first.split("\n")[0] + second.split("\n")[0];
  expect(both).toBe(line.slice(0, Number(/cursor=(\d+)/.exec(second)[1])));
});

test.runIf(mayFetchLoopback)("a web page comes in about 12 KB, between its markers", async () => {
  const server = http.createServer((_, response) => response.setHeader("content-type", "text/plain").end(ROWS));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  const [seen] = await resultsAfter([
    await deferred("web_fetch", { url: `http://127.0.0.1:${server.address().port}/` }),
  ]);
  expect(size(seen)).toBeLessThanOrEqual(14_000);
  // Tool Search puts the whole result between markers. Without it, the page is a field of the result.
  const page = seen.startsWith("{") ? JSON.parse(seen).text.replace(/\s*\[Showing truncated.*$/, "") : seen;
  expect(page).toMatch(
    /^SECURITY NOTICE.*<<<EXTERNAL_UNTRUSTED.*row 1 of.*TRUNCATED.*<<<END_EXTERNAL_UNTRUSTED.*>>>$/s,
  );
  expect(fullLog(page)).toMatch(/^row 99 of.*$/m);
});

test("status says which patch the commands came through", async () => {
  await resultsAfter([["exec", { command: "echo one" }]]);
  const patches = async () => (await gateway.status()).gateways[0].patches;
  const name = hasSupervisor(APP) ? "supervisor" : "child_process";
  await expect.poll(async () => (await patches())[name].inHand?.pipes, { timeout: 30_000 }).toBeTruthy();
  expect((await patches()).supervisor.state).toBe(hasSupervisor(APP) ? "held" : "absent");
  expect(gateway.log()).not.toMatch(/\[LLM Stream Guard\] (?!redline)/);
});
