// The stand-in install's own code. It evaluates SCRIPT, or with ORDERS the lines of its stdin, in this scope.
// biome-ignore-all lint/correctness/noUnusedVariables: the scripts use them
// biome-ignore-all lint/security/noGlobalEval: that is its job
import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import path from "node:path";
import { createInterface } from "node:readline";

/** Taken as the module is imported, as the gateway's modules may. */
const held = globalThis.fetch;
const require = createRequire(import.meta.url);
const app = path.dirname(import.meta.dirname);
const agentEnv = { ...process.env, OPENCLAW_SHELL: "exec" };
const done = (value) => console.log(JSON.stringify(value));

/** Spawns as the `exec` tool does. */
const shell = (command, options, program = "sh") =>
  new Promise((resolve) => {
    const child = spawn(program, ["-c", command], { env: agentEnv, ...options });
    const seen = { stdout: "", stderr: "", all: "" };
    for (const name of ["stdout", "stderr"]) {
      child[name]?.on("data", (chunk) => {
        seen[name] += chunk;
        seen.all += chunk;
      });
    }
    child.on("close", (code) => resolve({ ...seen, code }));
  });

const exec = async (command) => (await shell(command, { env: { ...process.env, OPENCLAW_SHELL: "exec" } }, "bash")).all;

export async function run() {
  const guard = globalThis[Symbol.for("llm-stream-guard.host")];
  if (process.env.LAUNCHER) {
    const child = spawn(process.execPath, process.argv.slice(1), {
      env: { ...process.env, LAUNCHER: "" },
      stdio: "inherit",
    });
    child.on("exit", (code, signal) => (signal ? process.kill(process.pid, signal) : process.exit(code)));
  } else if (process.env.ORDERS) {
    createInterface(process.stdin).on("line", async (line) => {
      const { id, code } = JSON.parse(line);
      done({ id, value: await eval(code) });
    });
  } else if (process.env.SCRIPT) await eval(`(async () => { ${process.env.SCRIPT} })()`);
  else console.log(guard ? (held === fetch ? "guarded" : "guarded late") : "stock");
}
