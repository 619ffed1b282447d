// The real Codex and Claude programs, which would call their makers if they could: only where loopback is all there is.
import fs from "node:fs";
import path from "node:path";
import { execa } from "execa";
import { afterAll, describe, expect, test } from "vitest";
import { releaseAt } from "../../src/openclaw/releases.ts";
import { isNewer } from "../../src/util/version.ts";
import { writeFiles } from "../support/folders.ts";
import { ANSWER, LOOP } from "../support/replies.ts";
import { APP, beforeStart, gateway, NODE, useGateway, useSettings } from "./gateway.ts";
import { saying, testReplies } from "./routes/replies.ts";
import { serveWebSocket } from "./routes/sockets.ts";

const { GUARD_TEST_CLIENTS: CLIENTS, GUARD_TEST_ISOLATED: IS_ISOLATED } = process.env;
const [CODEX, CLAUDE] = ["openai/gpt-5.5", "anthropic/claude-opus-5"];
const SHELLS = {
  [CODEX]: (cmd) => ({ tool: "exec_command", args: { cmd, yield_time_ms: 30_000 } }),
  [CLAUDE]: (command) => ({ tool: "Bash", args: { command } }),
};
const bundled = path.join(APP, "dist/extensions/codex");

async function addHarnesses({ config, env }) {
  env.OPENAI_API_KEY = "sk-none";
  const { url } = gateway.provider;
  serveWebSocket(gateway.provider, APP);
  // Its first run clears dist of what it didn't ship, and only a bundled plugin may be the Codex runtime.
  await gateway.openclaw("--version");
  fs.rmSync(bundled, { recursive: true, force: true });
  await execa("cp", ["-alT", path.join(CLIENTS, "@openclaw/codex"), bundled]);
  const claude = `${CLIENTS}/@anthropic-ai/claude-code/node_modules/@anthropic-ai/claude-code-linux-${process.arch}`;
  env.PATH = [claude, path.dirname(NODE), process.env.PATH].join(path.delimiter);
  const forClaude = {
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: "sk-ant-none",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  };
  writeFiles(gateway.home, { ".claude/settings.json": JSON.stringify({ env: forClaude }) });
  const args = [
    "app-server",
    "--listen",
    "stdio://",
    "-c",
    `openai_base_url="${url}/v1"`,
    "-c",
    "features.plugins=false",
  ];
  config.models.mode = "merge";
  config.agents.defaults.models = {
    [CODEX]: { agentRuntime: { id: "codex" } },
    [CLAUDE]: { agentRuntime: { id: "claude-cli" } },
  };
  config.plugins.entries.codex = { enabled: true, config: { appServer: { args } } };
}

describe.skipIf(!IS_ISOLATED || isNewer("2026.9.0", releaseAt(APP)))("a gateway with harnesses", () => {
  afterAll(() => fs.rmSync(bundled, { recursive: true, force: true }));
  beforeStart(addHarnesses);
  // The Codex plugin refuses a gateway whose process group is outside its namespace.
  useGateway({ detached: true });
  useSettings({ watchdog: { sampleSeconds: 0.5, poisonPill: { action: "kill", seconds: 3 } } });

  describe.each([CODEX, CLAUDE])("%s", (model) => {
    const resultOf = async (command) => {
      const { requests } = await gateway.turn([{ blocks: [SHELLS[model](command)] }, saying(ANSWER)], { model });
      const { input, messages } = requests[1].body;
      const parts = input ?? messages.flatMap(({ content }) => content);
      return JSON.stringify(parts.findLast(({ type }) => /^(function_call_output|tool_result)$/.test(type)));
    };

    testReplies(gateway, model, SHELLS[model]);

    test("the program keeps its own limit on output, which passes 25 KB and stops a flood", async () => {
      expect(await resultOf("seq 1001 6000")).toMatch(/1001\\n(\d+\\n){4998}6000/);
      expect((await resultOf("seq 200000")).length).toBeLessThan(60_000);
    });

    test("a spinning command is killed, the model is told why, and the program goes on", async () => {
      const result = await resultOf("while [ $SECONDS -lt 25 ]; do :; done; echo SURVIVED");
      expect(result).toMatch(/LLM Stream Guard.*poison-pill/);
      expect(result).not.toContain("SURVIVED");
      const latest = async () => (await gateway.events("runaway")).at(-1);
      await expect.poll(latest, { timeout: 20_000 }).toMatchObject({ outcome: "killed", agent: "main" });
    });
  });

  test("a looping call of Claude's never runs", async () => {
    const file = path.join(gateway.workspace, "cut.txt");
    const writing = { blocks: [{ tool: "Write", args: { file_path: file, content: LOOP } }], paceMs: 10 };
    const { text, requests } = await gateway.turn([writing, saying(ANSWER)], { model: CLAUDE });
    expect(text).toContain(ANSWER);
    expect(requests).toMatchObject([{ hungUp: true }, { hungUp: false }]);
    expect(fs.existsSync(file)).toBe(false);
    expect(gateway.log()).not.toMatch(/\[LLM Stream Guard\] (?!redline|poison-pill)/);
  });
});
