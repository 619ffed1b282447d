import { spawnSync } from "node:child_process";
import path from "node:path";
import zlib from "node:zlib";
import { describe, expect, test } from "vitest";
import { temporaryFolder } from "../support/folders.ts";
import { asToolArgs, LOOPS, prose } from "../support/texts.ts";

const CLI = path.resolve(import.meta.dirname, "../../dist/cli.js");
const LOOP = LOOPS["one sentence"];
const hasZstd = "zstdCompressSync" in zlib;

function scan(args, { files, input, cwd = temporaryFolder(files) } = {}) {
  return spawnSync(process.execPath, [CLI, "scan", ...args], { cwd, input, encoding: "utf8" });
}
const report = (args, options) => JSON.parse(scan([...args, "--json"], options).stdout);

const message = (role, content) => ({
  type: "message",
  timestamp: "2026-03-02T09:30:00.000Z",
  message: { role, content, model: "m1" },
});
const SESSION = [
  { type: "session", version: 3, id: "s1" },
  message("user", [{ type: "text", text: `Explain this: ${LOOP}` }]),
  message("assistant", [
    { type: "thinking", thinking: LOOP },
    { type: "text", text: prose(3000) },
    { type: "toolCall", id: "c1", name: "write", arguments: { path: "a.txt", content: LOOP } },
  ]),
  message("toolResult", [{ type: "text", text: LOOP }]),
  message("user", "Write it 50 times."),
  message("assistant", [{ type: "text", text: "Perhaps the second copy overrides the first one. ".repeat(50) }]),
].map((entry) => JSON.stringify(entry));
const TRANSCRIPT = `${SESSION.join("\n")}\n`;

describe("plain text", () => {
  test("shows where and why each preset would cut", () => {
    const { stdout, status } = scan(["loop.txt", "fine.txt"], { files: { "loop.txt": LOOP, "fine.txt": prose(9000) } });
    expect(stdout).toMatch(/^loop\.txt {2}text, 26,\d+ characters\n/);
    expect(stdout).toMatch(/balanced +cuts at 896 +echo: the same passages keep coming back, from 1\d\d/);
    expect(stdout).toMatch(/ratio +cuts at 4,096/);
    expect(stdout).toContain("Cuts: careful 1, balanced (the default) 1, eager 1, ratio 1.");
    expect(stdout).not.toContain("fine.txt");
    expect(status).toBe(0);
  });

  test("gives the same cuts from a pipe, and after a byte order mark", () => {
    const { cuts } = report(["a.txt"], { files: { "a.txt": LOOP } }).findings[0];
    expect(report([], { input: `\ufeff${LOOP}` }).findings[0]).toMatchObject({ file: "(standard input)", cuts });
  });

  test.each([
    ["little.txt", Buffer.from(`\ufeff${LOOP}`, "utf16le")],
    ["big.txt", Buffer.from(`\ufeff${LOOP}`, "utf16le").swap16()],
    ["packed.txt.gz", zlib.gzipSync(LOOP)],
  ])("is read from %s", (name, bytes) => {
    expect(report([name], { files: { [name]: bytes } }).findings[0].chars).toBe(LOOP.length);
  });

  test("that ends at a cut is not said to pass the slower presets", () => {
    const { stdout } = scan(["."], { files: { "cut-text-1a2b.txt": LOOP.slice(0, 900) } });
    expect(stdout).toMatch(/careful +has not cut yet/);
  });

  test("is shown without its control characters", () => {
    const { stdout } = scan([], { input: "\x1b[2J".repeat(2000) });
    expect(stdout).toContain("\\u001b");
    expect(stdout).not.toContain("\x1b");
  });

  test("takes its channel from a saved cut's name, or from --channel", () => {
    const files = { "cut-tool-args-1a2b.txt": asToolArgs(LOOP) };
    expect(report(["."], { files }).findings[0].channel).toBe("tool-args");
    expect(report([".", "--channel", "thinking"], { files }).findings[0].channel).toBe("thinking");
  });
});

describe("sessions", () => {
  const expected = [
    { channel: "thinking", model: "m1" },
    { channel: "tool-args", tool: "write" },
  ];

  test("are judged by what the model wrote, under the leash that the request earned", () => {
    const { findings, totals } = report(["s1.jsonl"], { files: { "s1.jsonl": TRANSCRIPT } });
    expect(findings).toMatchObject(expected.map((finding) => ({ ...finding, line: 3 })));
    expect(totals.texts).toBe(4);
  });

  test("are known on standard input, with CRLF", () => {
    expect(report(["-"], { input: TRANSCRIPT.replaceAll("\n", "\r\n") }).findings).toMatchObject(expected);
  });

  test("are found in a folder, archives included and sidecars left out", () => {
    const names = ["s1.jsonl", "s0.jsonl.reset.2026-03-01", "s1.trajectory.jsonl", "sessions.json", "../audit.jsonl"];
    const files = Object.fromEntries(names.map((name) => [`main/sessions/${name}`, TRANSCRIPT]));
    expect(report(["."], { files }).totals).toMatchObject({ files: 2, texts: 8 });
  });

  test("are found in a folder that they were copied to, where an empty one is no fault", () => {
    const files = { "s1.jsonl": TRANSCRIPT, "new.jsonl": "", "audit.jsonl": "{}", "data/rows.jsonl": "{}" };
    expect(report(["."], { files })).toMatchObject({ totals: { files: 2, texts: 4 }, problems: [] });
  });

  test("are read past a broken line, which is named", () => {
    const input = [
      SESSION[0],
      '{"type":"mess',
      "null",
      '{"message":{"role":"assistant","content":[null]}}',
      SESSION[2],
    ].join("\n");
    const { stdout, stderr, status } = scan([], { input });
    expect(stdout).toContain("(standard input):5");
    expect(stderr).toContain("skipped what is not JSON at line 2");
    expect(status).toBe(1);
  });

  test.runIf(hasZstd)("are read from a database and from cold storage", () => {
    const cold = SESSION.map((json, seq) => JSON.stringify({ kind: "event", row: { seq, event_json: json } }));
    const cwd = temporaryFolder({ "cold/s.jsonl.zst": zlib.zstdCompressSync(cold.join("\n")) });
    const { DatabaseSync } = process.getBuiltinModule("node:sqlite");
    const database = new DatabaseSync(path.join(cwd, "openclaw-agent.sqlite"));
    database.exec(
      "CREATE TABLE transcript_events (session_id TEXT, seq INTEGER, event_json TEXT, event_zstd BLOB); BEGIN",
    );
    const insert = database.prepare("INSERT INTO transcript_events VALUES (?, ?, ?, ?)");
    for (let session = 0; session < 20; session++) {
      for (const [seq, json] of SESSION.entries()) {
        insert.run(`s${session}`, seq, ...(session % 2 ? [json, null] : [null, zlib.zstdCompressSync(json)]));
      }
    }
    database.exec("COMMIT");
    database.close();
    const { findings, totals } = report(["."], { cwd });
    expect(findings[0]).toMatchObject({ session: "s0", seq: 2, channel: "thinking" });
    expect(totals.cuts.balanced).toBe(40);
    expect(report(["cold"], { cwd }).findings).toMatchObject(expected);
  });

  test.skipIf(hasZstd)("in a database ask for a newer Node", () => {
    expect(scan(["a.sqlite"], { files: { "a.sqlite": "" } }).stderr).toContain("needs Node 24");
  });
});

describe("bad input", () => {
  test.each([
    ["missing.txt", "no such file or folder"],
    ["photo.png", "not text"],
    ["broken.gz", "incorrect header check"],
    ["other.jsonl", "holds no OpenClaw session"],
    ["folder", "holds no sessions or saved cuts"],
  ])("%s is named, and the other files are still scanned", (name, cause) => {
    const files = {
      "photo.png": Buffer.from([0x89, 0x50, 0, 0]),
      "broken.gz": "not packed",
      "other.jsonl": '{"a":1}\n',
      "folder/a.md": "",
      "loop.txt": LOOP,
    };
    const { stdout, stderr, status } = scan([name, "loop.txt"], { files });
    expect(stderr).toMatch(new RegExp(`^llm-stream-guard: ${name}: .*${cause}`));
    expect(stdout).toContain("cuts at");
    expect(status).toBe(1);
  });

  test("a wrong channel is wrong usage", () => {
    expect(scan(["--channel", "voice"])).toMatchObject({ status: 2, stderr: expect.stringContaining("tool-args") });
  });
});

describe("runs that went round in circles", () => {
  const stepsOf = (count, command = "cat a.conf", isError = true) =>
    Array.from({ length: count }, (_, n) => [
      message("assistant", [{ type: "toolCall", id: `c${n}`, name: "exec", arguments: { command } }]),
      {
        type: "message",
        message: {
          role: "toolResult",
          toolCallId: `c${n}`,
          content: [{ type: "text", text: "No such file" }],
          isError,
        },
      },
    ]).flat();
  const filesOf = (...turns) => ({
    "s.jsonl": turns
      .flatMap((steps) => [message("user", "Which port?"), ...steps])
      .map((entry) => JSON.stringify(entry))
      .join("\r\n"),
  });

  test("are shown with where the note and the ending would have come", () => {
    const files = filesOf(stepsOf(60), stepsOf(7), stepsOf(40, "ls", false));
    const { stdout, status } = scan(["s.jsonl"], { files });
    expect(stdout).toMatch(
      /^s\.jsonl:10 .*m1, a run of 60 steps\n +stuck +a note after step 5, ends after step 11\n.*`exec cat a.conf` 11 times/,
    );
    expect(stdout).toMatch(/a note after step 5, slowed after step 35, no ending\n.*3 runs went round in circles/s);
    expect(status).toBe(0);
    expect(report(["s.jsonl"], { files }).stuckRuns).toMatchObject([
      { file: "s.jsonl", line: 10, kind: "call", steps: 60, warnedAfter: 5, endedAfter: 11 },
      { steps: 7, warnedAfter: 5, slowedAfter: null, endedAfter: null },
      { steps: 40, warnedAfter: 5, slowedAfter: 35, endedAfter: null },
    ]);
  });

  test("are not found across turns, or in waiting", () => {
    const slowCalls = stepsOf(20).map((entry, n) => ({ ...entry, timestamp: new Date(n * 10_000).toISOString() }));
    const files = filesOf(stepsOf(4), stepsOf(4), stepsOf(60, "sleep 9; cat a.conf"), slowCalls);
    expect(report(["s.jsonl"], { files })).toMatchObject({ totals: { stuckRuns: 0 }, stuckRuns: [] });
  });
});
