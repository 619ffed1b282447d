import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { releaseAt } from "../../../src/openclaw/releases.ts";
import { isNewer } from "../../../src/util/version.ts";
import { writeFiles } from "../../support/folders.ts";
import { ANSWER, LOOP, OPENING, repeatsIn } from "../../support/replies.ts";
import { APP, beforeStart, gateway, modelNamed } from "../gateway.ts";
import { saying, testReplies } from "../routes/replies.ts";
import { serveBedrock, serveWebSocket } from "../routes/sockets.ts";

const BEDROCK = "amazon-bedrock/anthropic.claude-test";
const CLIENT = `${process.env.GUARD_TEST_CLIENTS}/@mariozechner/pi-ai/dist/providers/amazon-bedrock.js`;
const AWS = { AWS_ACCESS_KEY_ID: "none", AWS_SECRET_ACCESS_KEY: "none", AWS_REGION: "us-east-1" };
/** OpenClaw's own Bedrock plugin is not on npm. */
const files = {
  "extensions/amazon-bedrock/package.json":
    '{"name":"bedrock","version":"1.0.0","openclaw":{"extensions":["./index.cjs"]}}',
  "extensions/amazon-bedrock/openclaw.plugin.json": JSON.stringify({
    id: "amazon-bedrock",
    providers: ["amazon-bedrock"],
    activation: { onStartup: true },
    configSchema: { type: "object" },
  }),
  "extensions/amazon-bedrock/index.cjs": `
    const load = process.getBuiltinModule("module").createRequire(process.env.BEDROCK_CLIENT);
    const createStreamFn = () => load(process.env.BEDROCK_CLIENT).streamSimpleBedrock;
    exports.id = "amazon-bedrock";
    exports.register = (api) => api.registerProvider({ id: exports.id, label: "Bedrock", auth: [], createStreamFn });`,
};

async function addRoutes({ config, env }) {
  writeFiles(gateway.state, files);
  serveWebSocket(gateway.provider, APP);
  Object.assign(env, AWS, { AWS_ENDPOINT_URL: await serveBedrock(gateway.provider), BEDROCK_CLIENT: CLIENT });
  const account = { "https://api.openai.com/auth": { chatgpt_account_id: "none" } };
  const apiKey = `e30.${Buffer.from(JSON.stringify(account)).toString("base64url")}.none`;
  Object.assign(config.models.providers, {
    openai: {
      api: "openai-chatgpt-responses",
      auth: "token",
      apiKey,
      baseUrl: gateway.provider.url,
      models: [modelNamed("gpt-5.5")],
    },
    "amazon-bedrock": {
      api: "bedrock-converse-stream",
      auth: "aws-sdk",
      baseUrl: env.AWS_ENDPOINT_URL,
      models: [modelNamed(BEDROCK.split("/")[1])],
    },
  });
  // The gateway may take this list for all the models that are allowed.
  const all = Object.entries(config.models.providers).flatMap(([provider, { models }]) =>
    models.map(({ id }) => [`${provider}/${id}`, {}]),
  );
  config.agents.defaults.models = {
    ...Object.fromEntries(all),
    "openai/gpt-5.5": { agentRuntime: { id: "openclaw" } },
  };
  config.plugins.entries["amazon-bedrock"] = { enabled: true };
  config.tools.codeMode = false;
}

// Earlier releases have other names for these settings.
const HAS_ROUTES = !isNewer("2026.9.0", releaseAt(APP));
if (HAS_ROUTES) beforeStart(addRoutes);

describe.runIf(HAS_ROUTES)("a gateway with routes of its own", () => {
  const exec = (command) => ({ tool: "exec", args: { command, yieldMs: 60_000 } });

  describe.each(["openai/gpt-5.5", BEDROCK])("%s", (model) => {
    testReplies(gateway, model, exec);

    test("the call that was cut never runs, nor a whole one before it", async () => {
      const [whole, cut] = ["whole", "cut"].map((name) => path.join(gateway.workspace, `${name}.txt`));
      const writing = (file, content) => ({ tool: "write", args: { path: file, content } });
      const answers = [{ blocks: [writing(whole, ANSWER), writing(cut, LOOP)], paceMs: 5 }, saying(ANSWER)];
      const { text, requests } = await gateway.turn(answers, { model });
      expect(text).toContain(ANSWER);
      expect(requests).toMatchObject([{ isSocket: true }, { isSocket: true }]);
      expect([whole, cut].filter(fs.existsSync)).toEqual([]);
    });

    test("the loop stays out of the next turn, and its healthy start stays in", async () => {
      const options = { model, conversation: `history-${model}` };
      await gateway.turn([saying(LOOP)], options);
      const [{ raw }] = (await gateway.turn([saying("Yes.")], options)).requests;
      expect(raw).toContain(OPENING.trim());
      expect(repeatsIn(raw)).toBeLessThanOrEqual(6);
    });

    test("a flood keeps its tail", async () => {
      const { requests } = await gateway.turn([{ blocks: [exec("seq 1 300000")] }, saying(ANSWER)], { model });
      expect(requests[1].raw).toMatch(/1\\n2\\n3\\n.{100,9000}TRUNCATED.{100,9000}\\n300000/);
    });
  });

  test("status names each model's route, and has seen the patch at work", async () => {
    await expect
      .poll(async () => (await gateway.status()).routes, { timeout: 20_000 })
      .toContainEqual(expect.objectContaining({ model: BEDROCK, route: "bedrock", isSeen: true }));
    expect(gateway.log()).not.toMatch(/\[LLM Stream Guard\] (?!redline)/);
  });
});
