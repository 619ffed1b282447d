// What the block costs a short command of a real OpenClaw.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { installRelease } from "../gateway/release.ts";
import { compare, printRatio } from "./measure.ts";

const { node, app } = await installRelease();
const home = fs.mkdtempSync(path.join(os.tmpdir(), "guard-bench-"));
const run = (...args) => execFileSync(node, args, { env: { HOME: home, TMPDIR: home, PATH: process.env.PATH } });

/** An install of its own entry points, whose other files are links into the real one. */
function copyOf(name) {
  const copy = path.join(path.dirname(app), `.bench-${process.pid}-${name}`);
  fs.mkdirSync(copy);
  for (const file of fs.readdirSync(app).filter((file) => file !== "llm_stream_guard")) {
    if (fs.statSync(path.join(app, file)).isFile()) fs.copyFileSync(path.join(app, file), path.join(copy, file));
    else if (file !== "dist") fs.symlinkSync(path.join(app, file), path.join(copy, file));
  }
  fs.mkdirSync(path.join(copy, "dist"));
  for (const file of ["build-info.json", "index.js"])
    fs.copyFileSync(path.join(app, "dist", file), path.join(copy, "dist", file));
  return copy;
}

// Its first run finishes an install that was made without scripts.
run(path.join(app, "openclaw.mjs"), "--version");
const [stock, guarded] = ["stock", "guarded"].map(copyOf);
try {
  run("dist/cli.js", "uninstall", "--app-dir", stock);
  run("dist/cli.js", "deploy", "--app-dir", guarded);
  const [baseline, subject] = [stock, guarded].map((copy) => () => run(path.join(copy, "openclaw.mjs"), "--version"));
  printRatio("openclaw --version", await compare({ baseline, subject, rounds: 61 }), { target: 1.15 });
} finally {
  for (const folder of [stock, guarded, home]) fs.rmSync(folder, { recursive: true });
}
