// Healthy jobs that keep a core busy, or keep quiet, for longer than a spinner is given. They need g++, xz and python3.
import path from "node:path";
import { describe, expect, test } from "vitest";
import { writeFiles } from "../../support/folders.ts";
import { spin } from "../../support/watched.ts";
import { resultOfExec } from "../exec.ts";
import { gateway, useSettings } from "../gateway.ts";

const TSC = path.resolve("node_modules/typescript/bin/tsc");
const times = (count, line) => Array.from({ length: count }, (_, i) => line(i)).join("\n");

/** Each compiler works its constants out for some seconds, in which it reads and writes nothing. */
const SOURCES = {
  "big.cpp": `constexpr unsigned mix(unsigned x) { for (int i = 0; i < 100000; i++) x = x * 31 + i; return x; }\n${times(
    10,
    (i) => `extern constexpr unsigned n${i} = mix(${i});`,
  )}`,
  "big.ts": `type Count<N, A extends 0[] = []> = A["length"] extends N ? A : Count<N, [...A, 0]>;\n${times(
    120,
    (i) => `export const n${i}: Count<${300 + (i % 200)}>["length"] = ${300 + (i % 200)};`,
  )}`,
};

const QUIET_SERVER = `python3 -c "import http.server as h
server = h.HTTPServer(('127.0.0.1', 0), h.BaseHTTPRequestHandler); server.timeout = 18; server.handle_request()"`;

/** Runs the commands side by side. The result of each ends with its exit status. */
const resultsOf = (commands) =>
  Promise.all(commands.map((command) => resultOfExec(gateway, { command: `${command}; echo "status $?"` })));

const FINISHED = expect.stringMatching(/^status 0$/m);

test("with the default settings a spinner is killed, and a quiet server and a compression finish", async () => {
  const compression = "timeout 18 base64 /dev/urandom | xz -9 >big.xz";
  expect(await resultsOf([spin(100), QUIET_SERVER, compression])).toEqual([
    expect.stringContaining("LLM Stream Guard killed"),
    FINISHED,
    FINISHED,
  ]);
});

// The defaults give any silent job far longer than these need. Here only the list of heavy work can save one.
describe("where a silent job is killed after half a second", () => {
  useSettings({ watchdog: { sampleSeconds: 0.2, poisonPill: { action: "kill", seconds: 0.5 } } });

  test("compilers finish, and the same work is killed under a name that is not on the list of heavy work", async () => {
    writeFiles(gateway.workspace, { ...SOURCES, "unlisted.cjs": `require(${JSON.stringify(TSC)});` });
    // With V8's helper threads at work, the watchdog would be less sure of a spin, and only lower the job's priority.
    const compile = (script) => `node --single-threaded ${script} --noEmit --lib es5 big.ts`;
    expect(await resultsOf(["g++ -O2 -c big.cpp", compile(TSC), compile("unlisted.cjs")])).toEqual([
      FINISHED,
      FINISHED,
      expect.stringMatching(/LLM Stream Guard killed .*poison-pill/),
    ]);
    const spared = (await gateway.events("runaway")).filter(({ reprieve }) => reprieve === "heavy-work");
    const jobs = spared.map(({ command }) => /big\.(cpp|ts)/.exec(command)?.[0]);
    expect(jobs).toEqual(expect.arrayContaining(["big.cpp", "big.ts"]));
  });
});
