// A real gateway with a throw-away home, talking to the scripted provider. Vitest loads this module anew for each test
// file, so a file has one gateway, which it shares with the topics that it imports.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { afterAll, beforeAll, beforeEach, expect } from "vitest";
import { writeFiles } from "../support/folders.ts";
import { inTurn, startProvider } from "../support/provider.ts";
import { copyOfInstall } from "./release.ts";

export const { GUARD_TEST_NODE: NODE } = process.env;
/** The test file's own copy of OpenClaw, so that files can deploy and run side by side. */
export const APP = await copyOfInstall(
  process.env.GUARD_TEST_APP,
  path.basename(expect.getState().testPath, ".test.ts"),
);
const CLI = path.resolve("dist/cli.js");
const TOKEN = "test-token";
/** The guard looks at its settings file once a second. */
const SETTINGS_READ_MS = 1100;
/** Bundled plugins that no test needs, and that lengthen a start. */
const UNUSED_PLUGINS = `browser canvas cua-computer device-pair file-transfer geolocation github linux-node memory-core
  talk-voice xai`.split(/\s+/);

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

export const modelNamed = (id) => ({ id, name: id, contextWindow: 200_000, maxTokens: 32_000 });

/** Whether a page of this release's docs has these words, which tells whether the release knows a setting. */
export function isDocumented(page, words) {
  const file = path.join(APP, "docs", page);
  return fs.existsSync(file) && fs.readFileSync(file, "utf8").includes(words);
}

function configFor(url, port) {
  const providers = Object.entries(APIS).map(([dialect, [api, base]]) => [
    providerOf(dialect),
    { api, baseUrl: url + base, apiKey: "none", models: [modelNamed("m")] },
  ]);
  const http = { endpoints: { chatCompletions: { enabled: true } } };
  const model = { primary: `${providerOf(DIALECTS[0])}/m` };
  const unused = UNUSED_PLUGINS.filter((id) => fs.existsSync(path.join(APP, "dist/extensions", id)));
  const canReview = isDocumented("tools/self-learning.md", "skills.workshop.autonomous.mode");
  return {
    gateway: { mode: "local", bind: "loopback", port, auth: { mode: "token", token: TOKEN }, http },
    models: { mode: "replace", providers: Object.fromEntries(providers) },
    agents: { defaults: { model, skipBootstrap: true, heartbeat: { every: "0m" }, maxConcurrent: 8 } },
    plugins: { entries: Object.fromEntries(unused.map((id) => [id, { enabled: false }])) },
    // A background command that ends would start a turn of its own, and take the next test's scripted reply.
    tools: { exec: { host: "gateway", security: "full", ask: "off", notifyOnExit: false } },
    // Half a minute after a long turn, the gateway would ask the model to review it (its docs/tools/self-learning.md).
    ...(canReview && { skills: { workshop: { autonomous: { mode: "off" } } } }),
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

const home = path.join(fs.realpathSync(os.tmpdir()), `guard-gateway-${randomBytes(4).toString("hex")}`);
const state = path.join(home, ".openclaw");
const log = path.join(home, "gateway.log");
const options = { env: environmentOf(home), extendEnv: false, cwd: home };
const port = await freePort();
const url = `http://127.0.0.1:${port}`;
const setUps = [];
const activeTurns = new Set();
let turnCount = 0;
let settingsReadAt = 0;
let child;

/** A request belongs to the turn whose tag it has. One that only continues a stored response has none. */
function answerOfTurn(request) {
  const turns = [...activeTurns];
  const turn = turns.findLast(({ tag }) => request.raw.includes(tag)) ?? turns.at(-1);
  return turn ? turn.script(request, turn.requests.push(request) - 1) : { status: 500 };
}

const provider = await startProvider(answerOfTurn);

async function replyTo(body, model) {
  const response = await fetch(`${url}/v1/chat/completions`, {
    method: "POST",
    headers: {
      authorization: `Bearer ${TOKEN}`,
      "content-type": "application/json",
      "x-openclaw-scopes": "operator.admin,operator.write,operator.read",
      "x-openclaw-model": model,
    },
    body: JSON.stringify(body),
  });
  const raw = await response.text();
  const parts = (body.stream && raw.match(/(?<=^data: )\{.*/gm)) || [raw];
  const textOf = ({ choices }) => choices && ((choices[0]?.message ?? choices[0]?.delta)?.content ?? "");
  return { status: response.status, text: parts.map((part) => textOf(JSON.parse(part)) ?? part).join("") };
}

export const gateway = {
  home,
  state,
  provider,
  workspace: path.join(state, "workspace"),
  log: () => fs.readFileSync(log, "utf8"),
  guard: (...args) => execa(NODE, [CLI, ...args], { ...options, env: { ...options.env, OPENCLAW_APP_DIR: APP } }),
  openclaw: (...args) => execa(NODE, [path.join(APP, "openclaw.mjs"), ...args], options),
  /** An address of the Control UI that signs the browser in. */
  controlUi: (route) => `${url}${route}#token=${TOKEN}`,
  get: (route, token = TOKEN) => fetch(url + route, { headers: { authorization: `Bearer ${token}` } }),
  /** Calls one of the gateway's methods. Its plugin admin-http-rpc must be enabled. */
  async call(method, params) {
    const headers = { authorization: `Bearer ${TOKEN}`, "content-type": "application/json" };
    const body = JSON.stringify({ method, params });
    const { payload, error } = await (await fetch(`${url}/api/v1/admin/rpc`, { method: "POST", headers, body })).json();
    if (error) throw new Error(`${method}: ${JSON.stringify(error)}`);
    return payload;
  },
  /** What `status --json` prints, also when it fails. */
  status: async () => JSON.parse((await gateway.guard("status", "--json").catch((error) => error)).stdout),
  /** What `events --json` lists of one kind. */
  events: async (kind, ...flags) =>
    JSON.parse((await gateway.guard("events", "--json", ...flags)).stdout).filter(({ event }) => event === kind),

  /**
   * One agent turn, in which the provider gives `answers` in turn. Turns of one `conversation` share a history, and
   * others may run at the same time.
   */
  async turn(
    answers,
    { dialect = DIALECTS[0], prompt = "Go on, please.", agent = "main", conversation, model, stream } = {},
  ) {
    await sleep(Math.max(0, settingsReadAt - performance.now()));
    const script = typeof answers === "function" ? answers : inTurn(...answers);
    const turn = { script, tag: `(ref-${++turnCount})`, requests: [] };
    activeTurns.add(turn);
    const messages = [{ role: "user", content: `${prompt} ${turn.tag}` }];
    const body = { model: `openclaw/${agent}`, user: conversation, stream, messages };
    const reply = await replyTo(body, model ?? `${providerOf(dialect)}/m`).finally(() => activeTurns.delete(turn));
    return { ...reply, requests: turn.requests };
  },

  async stop() {
    child?.kill();
    await child;
  },
};

/** `setUp({ config, env })` may change openclaw.json and the gateway's environment. It runs before the deploy. */
export const beforeStart = (setUp) => setUps.push(setUp);

/** Gives the guard these settings for the tests of the present `describe`, and the defaults after them. */
export function useSettings(settings) {
  function write(value) {
    writeFiles(state, { "llm-stream-guard.json": JSON.stringify(value) });
    settingsReadAt = performance.now() + SETTINGS_READ_MS;
  }
  beforeAll(() => write(settings));
  afterAll(() => write({}));
}

const isReady = () =>
  fetch(`${url}/readyz`).then(
    ({ ok }) => ok,
    () => false,
  );

/** Runs the gateway for the tests of this file. `deploy()` puts the guard in before the start. */
export function useGateway({ deploy = () => gateway.guard("deploy"), detached = false } = {}) {
  beforeAll(async () => {
    fs.mkdirSync(home, { mode: 0o700 });
    for (const folder of [gateway.workspace, options.env.TMPDIR]) fs.mkdirSync(folder, { recursive: true });
    const [config, env] = [configFor(provider.url, port), { ...options.env }];
    for (const setUp of setUps) await setUp({ config, env });
    writeFiles(state, { "openclaw.json": JSON.stringify(config, null, 2) });
    // A run that was interrupted has left its block in the install.
    await gateway.guard("uninstall");
    await deploy();
    const output = { file: log, append: true };
    child = execa(NODE, [path.join(APP, "dist/index.js"), "gateway"], {
      ...options,
      env,
      stdio: ["ignore", output, output],
      buffer: false,
      reject: false,
      detached,
      forceKillAfterDelay: 15_000,
    });
    gateway.pid = child.pid;
    while (!(await isReady())) {
      if (child.exitCode !== null) throw new Error(`the gateway did not start:\n${gateway.log().slice(-3000)}`);
      await sleep(250);
    }
  });

  // The log goes with the throw-away home, and often has the only word on why a turn failed.
  beforeEach(({ onTestFailed }) => {
    const start = gateway.log().length;
    onTestFailed(() =>
      console.error(`The gateway's log during this test:\n${gateway.log().slice(start).slice(-6000)}`),
    );
  });

  afterAll(async () => {
    await gateway.stop();
    provider.stop();
    await gateway.guard("uninstall");
    fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  });
}
