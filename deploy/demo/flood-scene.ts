import fs from "node:fs";
import { count } from "../../src/util/printable.ts";
import type { Scene } from "./stage.ts";

const ERROR = "error TS2322: the line that matters";
const LINES = 200_000;
const BUILD = `const lines = Array.from({ length: ${LINES} }, (_, i) => "compiled module " + (i + 1));
lines[${LINES / 2}] = "${ERROR}";
console.log(lines.join("\\n"));`;

/** Starts a command as the gateway's exec tool does, and returns what it would hand to the model. */
const EXEC = `import { spawn } from "node:child_process";
export default ({ script }) => new Promise((resolve) => {
  const child = spawn(process.execPath, ["-e", script], { env: { ...process.env, OPENCLAW_SHELL: "exec" } });
  let output = "";
  child.stdout.on("data", (chunk) => { output += chunk; });
  child.on("close", () => resolve(output));
});`;

export const floodScene: Scene = {
  title: "A build floods the context",
  async play(stage) {
    const output: string = await stage.run(EXEC, { script: BUILD });
    const [notice, log] = /^.*full at (.+?)\] .*/m.exec(output) ?? [];
    const errorAt = output.indexOf(ERROR);
    const kept = log && fs.readFileSync(log, "utf8").trimEnd().split("\n").length;
    return {
      rows: [
        ["output for the model", count(Buffer.byteLength(output), "byte")],
        ["its one error", errorAt < 0 ? "is lost" : `after ${count(errorAt, "byte")}`],
        ["the full log", kept ? count(kept, "line") : "none"],
      ],
      shown: notice,
    };
  },
};
