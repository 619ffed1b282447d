// A real gateway with a throw-away home, talking to the scripted provider.
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { afterAll, beforeAll } from "vitest";
import { writeFiles } from "../support/folders.ts";
import { inTurn, startProvider } from "../support/provider.ts";

export const { GUARD_TEST_APP: APP, GUARD_TEST_NODE: NODE } = process.env;
const CLI = path.resolve("dist/cli.js");
const TOKEN = "test-token";

/** For each dialect: the gateway's name for it, and the path that its base address needs. */
const APIS = {
  "openai-completions": ["openai-completions", "/v1"],
  "openai-responses": ["openai-responses", "/v1"],
  anthropic: ["anthropic-messages", ""],
  google: ["google-generative-ai", "/v1beta"],
  ollama: ["ollama", ""],
};
export const DIALECTS = Object.keys(APIS);
const providerOf = (dialect) => (dialect === "ollama" ? dialect : `scripted-${dialect}`);

function configFor(url, port) {
  const models = [{ id: "m", name: "m", contextWindow: 200_000, maxTokens: 32_000 }];
  const providers = Object.entries(APIS).map(([dialect, [api, base]]) => [
    providerOf(dialect),
    { api, baseUrl: url + base, apiKey: "none", models },
  ]);
  const http = { endpoints: { chatCompletions: { enabled: true } } };
  const model = { primary: `${providerOf(DIALECTS[0])}/m` };
  return {
    gateway: { mode: "local", bind: "loopback", port, auth: { mode: "token", token: TOKEN }, http },
    models: { mode: "replace", providers: Object.fromEntries(providers) },
    agents: { defaults: { model, skipBootstrap: true, heartbeat: { every: "0m" } } },
    // A background command that ends would start a turn of its own, and take the next test's scripted reply.
    tools: { exec: { host: "gateway", security: "full", ask: "off", notifyOnExit: false } },
    update: { checkOnStart: false },
    discovery: { mdns: { mode: "off" } },
  };
}

async function freePort() {
  const server = net.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

function environmentOf(home) {
  const deadEnd = "http://127.0.0.1:9";
  const fence = { NODE_USE_ENV_PROXY: "1", HTTP_PROXY: deadEnd, HTTPS_PROXY: deadEnd, NO_PROXY: "127.0.0.1,localhost" };
  return {
    HOME: home,
    TMPDIR: path.join(home, "tmp"),
    PATH: `${path.dirname(NODE)}${path.delimiter}${process.env.PATH}`,
    SHELL: "/bin/bash",
    DO_NOT_TRACK: "1",
    OPENCLAW_NO_AUTO_UPDATE: "1",
    OPENCLAW_SKIP_CHANNELS: "1",
    ...(!process.env.GUARD_TEST_ISOLATED && fence),
  };
}

/**
 * One gateway for a test file. `prepare(gateway)` runs before it starts, and by default deploys.
 * `files` go into the state folder, `config` into its openclaw.json, and `env` into the gateway's environment.
 */
export function useGateway({
  prepare = (gateway) => gateway.guard("deploy"),
  files = {},
  config = {},
  env = {},
  detached = false,
} = {}) {
  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "guard-gateway-")));
  const state = path.join(home, ".openclaw");
  const log = path.join(home, "gateway.log");
  const options = { env: environmentOf(home), extendEnv: false, cwd: home };
  let provider;
  let child;
  let url;

  const gateway = {
    home,
    state,
    workspace: path.join(state, "workspace"),
    log: () => fs.readFileSync(log, "utf8"),
    guard: (...args) => execa(NODE, [CLI, ...args], { ...options, env: { ...options.env, OPENCLAW_APP_DIR: APP } }),
    openclaw: (...args) => execa(NODE, [path.join(APP, "openclaw.mjs"), ...args], options),
    get: (route, token = TOKEN) => fetch(url + route, { headers: { authorization: `Bearer ${token}` } }),
    /** What `status --json` prints, also when it fails. */
    status: async () => JSON.parse((await gateway.guard("status", "--json").catch((error) => error)).stdout),

    /** One agent turn, in which the provider gives `answers` in turn. Turns of one `conversation` share a history. */
    async turn(answers, { dialect = DIALECTS[0], prompt = "Go on, please.", conversation, model, stream } = {}) {
      provider.requests = [];
      provider.script = typeof answers === "function" ? answers : inTurn(...answers);
      const response = await fetch(`${url}/v1/chat/completions`, {
        method: "POST",
        headers: {
          authorization: `Bearer ${TOKEN}`,
          "content-type": "application/json",
          "x-openclaw-scopes": "operator.admin,operator.write,operator.read",
          "x-openclaw-model": model ?? `${providerOf(dialect)}/m`,
        },
        body: JSON.stringify({
          model: "openclaw",
          user: conversation,
          stream,
          messages: [{ role: "user", content: prompt }],
        }),
      });
      const raw = await response.text();
      const parts = (stream && raw.match(/(?<=^data: )\{.*/gm)) || [raw];
      const textOf = ({ choices }) => choices && ((choices[0]?.message ?? choices[0]?.delta)?.content ?? "");
      const text = parts.map((part) => textOf(JSON.parse(part)) ?? part).join("");
      return { status: response.status, text, requests: provider.requests };
    },

    async stop() {
      child?.kill();
      await child;
    },
  };

  beforeAll(async () => {
    provider = await startProvider(inTurn({ status: 500 }));
    gateway.provider = provider;
    const port = await freePort();
    url = `http://127.0.0.1:${port}`;
    writeFiles(state, {
      "openclaw.json": JSON.stringify({ ...configFor(provider.url, port), ...config }, null, 2),
      ...files,
    });
    for (const folder of [gateway.workspace, options.env.TMPDIR]) fs.mkdirSync(folder, { recursive: true });
    await gateway.guard("uninstall");
    await prepare(gateway);
    const output = { file: log, append: true };
    child = execa(NODE, [path.join(APP, "dist/index.js"), "gateway"], {
      ...options,
      env: { ...options.env, ...env },
      stdio: ["ignore", output, output],
      buffer: false,
      reject: false,
      detached,
      forceKillAfterDelay: 15_000,
    });
    gateway.pid = child.pid;
    const isReady = () =>
      fetch(`${url}/readyz`).then(
        ({ ok }) => ok,
        () => false,
      );
    while (!(await isReady())) {
      if (child.exitCode !== null) throw new Error(`the gateway did not start:\n${gateway.log().slice(-3000)}`);
      await sleep(250);
    }
  });

  afterAll(async () => {
    await gateway.stop();
    provider?.stop();
    await gateway.guard("uninstall");
    fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  });
  return gateway;
}
