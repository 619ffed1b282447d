// Runs inside the stand-in gateway, and does there what a gateway does, on orders that come over IPC.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createRequire } from "node:module";
import net from "node:net";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";

import { Agent } from "./dist/plugin-sdk/agent-core.js";
import { readEvents, scriptedStream, spawnHarness, talkTo } from "./routes.mjs";

const require = createRequire(import.meta.url);
const HOLDER = Symbol.for("openclaw.processSupervisorHolder");

function launch({ argv: [file, ...args], env, onStdout, onStderr }) {
  const child = spawn(file, args, { env, stdio: ["ignore", "pipe", "pipe"] });
  child.stdout.setEncoding("utf8").on("data", onStdout);
  child.stderr.setEncoding("utf8").on("data", onStderr);
  const ended = new Promise((resolve) => {
    child.on("error", () => {}).on("close", (code, signal) => resolve(signal ?? code));
  });
  return { wait: () => ended, cancel: () => child.kill("SIGKILL") };
}

/** Set by sabotage.ts. */
const saboteur = () => globalThis[Symbol.for("soak.saboteur")];

/** As in a gateway: one Codex for all turns, and a Claude for each session, which has one turn at a time. */
const harnesses = { children: [], codex: undefined, claudes: [] };

function startHarness(name) {
  harnesses.children.push(spawnHarness(name));
  return talkTo(name, harnesses.children.at(-1));
}

const ORDERS = {
  /** The guard patches the Agent once the gateway listens. */
  async listen() {
    const server = net.createServer().listen(0, "127.0.0.1");
    await once(server, "listening");
    await once(server.close(), "close");
    await sleep(100);
  },

  async socketTurn({ replies }) {
    const { send, requests } = scriptedStream(replies.map((text) => [{ text }]));
    const { text, message } = await readEvents(await new Agent(send).prompt());
    const hangUps = requests.map(({ options }) => Boolean(options.signal?.aborted));
    return { text, isWell: message.stopReason === "stop" && message.content[0].text === text, hangUps };
  },

  async harnessTurn({ name, replies }) {
    harnesses.codex ??= startHarness("codex");
    const turn = name === "codex" ? harnesses.codex : (harnesses.claudes.pop() ?? startHarness(name));
    const { text, ending, ids } = await turn({ replies, hangs: true });
    if (name === "claude") harnesses.claudes.push(turn);
    return { text, isWell: /^(completed|success)$/.test(ending) && ids.length <= 1 };
  },

  async endHarnesses() {
    await Promise.all(harnesses.children.map((child) => child.stdin.end() && once(child, "close")));
    Object.assign(harnesses, { children: [], codex: undefined, claudes: [] });
  },

  /** `quit` is how the caller leaves early: after so many bytes or milliseconds, whichever comes first. */
  async stream({ url, body, viaUndici, quit, pauseMs }) {
    const { fetch } = viaUndici ? require("undici") : globalThis;
    const controller = new AbortController();
    const chunks = [];
    let [bytes, reader, hasQuit] = [0, undefined, false];
    const leave = () => {
      hasQuit = true;
      if (quit.by === "cancel" && reader) reader.cancel().catch(() => {});
      else controller.abort();
    };
    const timer = quit?.afterMs && setTimeout(leave, quit.afterMs);
    try {
      const response = await fetch(url, { method: "POST", body, signal: controller.signal });
      if (quit?.by === "dropping") return { received: Buffer.alloc(0), hasQuit: true };
      reader = response.body.getReader();
      for (let step = await reader.read(); !step.done; step = await reader.read()) {
        if (chunks.push(step.value) === 2 && pauseMs) await sleep(pauseMs);
        bytes += step.value.length;
        if (bytes >= quit?.afterBytes && !hasQuit) leave();
      }
      return { received: Buffer.concat(chunks), hasQuit };
    } catch (error) {
      return { received: Buffer.concat(chunks), hasQuit, error: `${error?.name}: ${error?.message}` };
    } finally {
      clearTimeout(timer);
    }
  },

  /** `isOwn` makes it a child of the gateway's own, and no command of the agent's. */
  async exec({ script, shell = "bash", viaSupervisor, isOwn, cancelAfterMs }) {
    let output = "";
    const add = (text) => {
      output += text;
    };
    const env = isOwn ? process.env : { ...process.env, OPENCLAW_SHELL: "exec" };
    const input = { argv: [shell, "-c", script], env, onStdout: add, onStderr: add };
    const run = viaSupervisor ? await globalThis[HOLDER].current.spawn(input) : launch(input);
    if (cancelAfterMs) setTimeout(run.cancel, cancelAfterMs);
    const end = await run.wait();
    return { output, end };
  },

  async vitals() {
    // What a finalizer lets go of takes another collection.
    for (let round = 0; round < 3; round++) await nextTurn(globalThis.gc());
    const { heapUsed, arrayBuffers } = process.memoryUsage();
    const sockets = process.getActiveResourcesInfo().filter((kind) => kind === "TCPSocketWrap").length;
    return { heapBytes: heapUsed + arrayBuffers, sockets, descriptors: fs.readdirSync("/dev/fd").length };
  },

  /** Returns each function's calls since the last such order, and how many of them threw. */
  sabotage: (target) => saboteur().aim(target),
};

export default async function serve() {
  globalThis[HOLDER] = { current: { spawn: async (input) => launch(input) } };
  process.on("message", async ({ id, order, input }) => {
    if (order === "stop") return process.disconnect();
    try {
      process.send({ id, result: await ORDERS[order](input) });
    } catch (error) {
      process.send({ id, result: { error: `the gateway met ${error?.stack}` } });
    }
  });
  process.send({ id: 0, result: {} });
  await once(process, "disconnect");
  return "done";
}
