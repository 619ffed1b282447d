import path from "node:path";
import { expect, test } from "vitest";
import { HEAVY_PROGRAMS } from "../../../src/settings/heavy-programs.ts";
import { heavyWorkMatcher } from "../../../src/watchdog/heavy-work.ts";

const match = (line, programs = HEAVY_PROGRAMS) => {
  const argv = line.split(" ");
  return heavyWorkMatcher(programs)(path.basename(argv[0]).slice(0, 15), argv);
};

test.each([
  ["/usr/lib/gcc/x86_64-linux-gnu/12/cc1plus -quiet a.cc", "cc1*"],
  ["x86_64-linux-gnu-g++-12 -O2 a.cc", "g++"],
  ["/usr/bin/ld.gold -o a", "ld"],
  ["xz -9 big", "xz"],
  ["node --max-old-space-size=4096 /app/node_modules/.bin/tsc -p .", "tsc"],
  ["node -r ./setup.js node_modules/typescript/lib/_tsc.js", "typescript"],
  ["node /app/node_modules/@rspack/cli/bin/run.js", "rspack"],
  ["python3.12 -X dev -m vllm.entrypoints.openai.api_server", "vllm*"],
  ["VLLM::EngineCore", "vllm*"],
  ["java -Xmx2g -cp a.jar:b.jar org.gradle.launcher.daemon.bootstrap.GradleDaemon", "gradle*"],
  ["java -jar /opt/sbt-launch.jar", "sbt*"],
])("`%s` is heavy work", (line, entry) => expect(match(line)).toBe(entry));

test.each([
  "bash -c gcc",
  "node -e tsc",
  "node spin.js tsc",
  "python3 -c vllm",
  "node /home/git/link-checker.js",
  "yes",
  "",
])("`%s` is not", (line) => expect(match(line)).toBeUndefined());

test("a user's entry is plain text, in any case and with or without its folder", () => {
  expect(match("python train(1).py", ["", "[", " ./jobs/Train(1).py "])).toBe(" ./jobs/Train(1).py ");
  expect(match("axb", ["a.b", ""])).toBeUndefined();
});

test("npm is heavy work while it installs, and not while it runs a script", () => {
  const byTitle = (title) => heavyWorkMatcher(HEAVY_PROGRAMS)(title.slice(0, 15), [title]);
  expect(["npm install @a/b", "npm ci", "npm run ci"].map(byTitle)).toEqual(["npm install*", "npm ci", undefined]);
});
