// Healthy jobs that keep a core busy, or keep quiet, for longer than a spinner is given.
// They need g++, xz and python3, and run side by side, which loads a small machine.
import fs from "node:fs";
import path from "node:path";
import { expect, test, vi } from "vitest";
import { writeFiles } from "../support/folders.ts";
import { spin } from "../support/watched.ts";
import { resultOfExec } from "./exec.ts";
import { useGateway } from "./gateway.ts";

const times = (count, line) => Array.from({ length: count }, (_, i) => line(i)).join("\n");

const REAL_WORK_FILES = {
  "big.cpp": `#include <algorithm>\n#include <map>\n#include <string>\n#include <vector>\n${times(
    110,
    (i) => `struct S${i} { int a[${i + 1}]; bool operator<(const S${i}& o) const { return a[0] < o.a[0]; } };
      int f${i}(std::vector<S${i}> v) { std::sort(v.begin(), v.end()); std::map<S${i}, std::string> m;
        for (auto& s : v) m[s] += "x"; return m.size(); }`,
  )}`,
  "big.ts": `type Count<N, A extends 0[] = []> = A["length"] extends N ? A : Count<N, [...A, 0]>;\n${times(
    3000,
    (i) => `export const n${i}: Count<${300 + (i % 200)}>["length"] = ${300 + (i % 200)};`,
  )}`,
  "server.py":
    "import http.server as h\ns = h.HTTPServer(('127.0.0.1', 0), h.BaseHTTPRequestHandler)\ns.timeout = 40\ns.handle_request()\n",
};

const REAL_WORK = {
  "g++ -O2": "g++ -O2 -c big.cpp",
  tsc: `node ${path.resolve("node_modules/typescript/bin/tsc")} --noEmit big.ts`,
  "xz -9": "head -c 45M /dev/urandom | base64 >big.txt && xz -9f big.txt",
  "a quiet server": "python3 server.py",
};

const gateway = useGateway();

test("real work survives as the agent's commands, with the default settings", { timeout: 900_000 }, async () => {
  writeFiles(gateway.workspace, REAL_WORK_FILES);
  const results = path.join(gateway.workspace, "results");
  for (const [name, job] of Object.entries(REAL_WORK)) {
    await resultOfExec(gateway, {
      command: `${job}; echo "${name}: status $? after $SECONDS s" >>results`,
      background: true,
    });
  }
  // The watchdog is looking: it kills a spinner that runs among them.
  expect(await resultOfExec(gateway, { command: spin(100) })).toContain("LLM Stream Guard killed");
  const lines = () => (fs.existsSync(results) ? fs.readFileSync(results, "utf8").trim().split("\n") : []);
  await vi.waitUntil(() => lines().length === Object.keys(REAL_WORK).length, { timeout: 800_000, interval: 1000 });
  console.log([...lines(), ...(gateway.log().match(/\[LLM Stream Guard\].*/g) ?? [])].join("\n"));
  for (const line of lines()) expect(line).toContain("status 0");
});
