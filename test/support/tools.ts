import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { onTestFinished } from "vitest";
import { temporaryFolder } from "./folders.ts";

/**
 * A folder holding `files`, in which safe_exec and safe_read run as they do when installed: by name, through links on
 * PATH. It has its own home, with a state folder, and its own temporary folder.
 */
export function toolbox(files = {}) {
  const cwd = temporaryFolder(files);
  const home = temporaryFolder();
  const [bin, state, tmp] = ["bin", ".openclaw", "tmp"].map((name) => path.join(home, name));
  for (const folder of [bin, state, tmp]) fs.mkdirSync(folder);
  for (const name of ["safe_exec", "safe_read"]) {
    fs.symlinkSync(path.resolve(import.meta.dirname, `../../dist/runtime/${name}.cjs`), path.join(bin, name));
  }
  const PATH = [bin, path.dirname(process.execPath), process.env.PATH].join(path.delimiter);

  function start([command, ...args], env = {}) {
    const child = spawn(command, args, { cwd, env: { PATH, HOME: home, TMPDIR: tmp, ...env } });
    onTestFinished(() => void child.kill());
    const seen = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (text) => {
        seen[name] += text;
      });
    }
    return { child, seen, done: once(child, "close").then(([status]) => ({ ...seen, status })) };
  }

  function run(words, env = {}) {
    const { child, done } = start(words, env);
    child.stdin.end();
    return done;
  }

  return { cwd, bin, state, tmp, start, run, bash: (line, env) => run(["bash", "-c", line], env) };
}

export const numberedLines = (count, line = String) =>
  Array.from({ length: count }, (_, index) => `${line(index + 1)}\n`).join("");
