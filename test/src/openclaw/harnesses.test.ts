import { expect, test } from "vitest";
import { harnessOf, withOutputLimit } from "../../../src/openclaw/harnesses.ts";
import { markIn } from "../../../src/store/mark.ts";
import { temporaryFolder } from "../../support/folders.ts";

const CLAUDE = "claude --print --input-format stream-json --output-format stream-json --model opus";
const limited = (line, env = {}) => {
  const argv = line.split(" ");
  const launch = withOutputLimit(harnessOf(argv), { argv, env: { CODEX_HOME: "/nowhere", ...env } }, 8000);
  return [launch.argv.join(" "), launch.env.BASH_MAX_OUTPUT_LENGTH];
};

test.each([
  ["node /x/codex/bin/codex.js app-server --listen stdio://", { name: "Codex", speaksLines: true }],
  ["codex app-server proxy", { name: "Codex", speaksLines: false }],
  [CLAUDE, { name: "the Claude CLI", speaksLines: true, model: "opus" }],
  ["claude -p --output-format json", { name: "the Claude CLI", speaksLines: false }],
  ["codex app-server generate-ts", undefined],
  ["docker restart app-server", undefined],
  ["gemini --output-format stream-json", undefined],
])("%s is %j", (line, harness) => expect(harnessOf(line.split(" "))).toEqual(harness));

test("Codex's limit stands on the same side of app-server as its other options", () => {
  expect(limited("codex app-server")[0]).toBe("codex -c tool_output_token_limit=2000 app-server");
  expect(limited("codex -c a=1 app-server")[0]).toBe("codex -c tool_output_token_limit=2000 -c a=1 app-server");
  expect(limited("codex app-server --config=a=1")[0]).toBe(
    "codex app-server -c tool_output_token_limit=2000 --config=a=1",
  );
});

test("a limit that the owner has set stays", () => {
  const line = "codex -c tool_output_token_limit=9 app-server";
  expect(limited(line)[0]).toBe(line);
  expect([limited(CLAUDE)[1], limited(CLAUDE, { BASH_MAX_OUTPUT_LENGTH: "9" })[1]]).toEqual(["8000", "9"]);
});

test.each([
  ["\uFEFFtool_output_token_limit = 9\r\n", true],
  ['model = "m"\n\n  "tool_output_token_limit"=9', true],
  ["# tool_output_token_limit = 9", false],
])("Codex's config %j has a limit: %s", (text, hasLimit) => {
  const CODEX_HOME = temporaryFolder({ "config.toml": text });
  expect(limited("codex app-server", { CODEX_HOME })[0] === "codex app-server").toBe(hasLimit);
});

test("of what a harness starts, only its commands have a mark", () => {
  const markOf = (more) => markIn((name) => ({ LLM_STREAM_GUARD_HARNESS: "0123456789ab:h", ...more })[name]);
  expect(markOf({ CLAUDECODE: "1" })).toBeUndefined();
  for (const sign of ["CODEX_THREAD_ID", "CLAUDE_CODE_CHILD_SESSION"])
    expect(markOf({ [sign]: "1" })).toEqual({ stateId: "0123456789ab", commandId: "h", isShared: true });
});
