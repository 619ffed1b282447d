// The programs that the gateway runs a model in, known by their command lines, and their own limits on output.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { orNothing } from "../util/errors.ts";
import type { Caller } from "./caller.ts";

export type HarnessName = "Codex" | "the Claude CLI";

export interface Launch {
  /** With the program first. */
  argv: string[];
  env: NodeJS.ProcessEnv;
}

export interface Harness {
  name: HarnessName;
  /** Whether both its pipes carry lines of JSON. */
  speaksLines: boolean;
  model?: string;
}

/** Each program sets its own in the commands that it runs, and neither in itself nor in its MCP servers. */
export const COMMAND_SIGNS = ["CODEX_THREAD_ID", "CLAUDE_CODE_CHILD_SESSION"];

const CODEX_LIMIT = "tool_output_token_limit";
/** As Codex counts. */
const BYTES_A_TOKEN = 4;
const CLAUDE_LIMIT = "BASH_MAX_OUTPUT_LENGTH";

const valueAfter = (argv: string[], flag: string): string | undefined =>
  argv.includes(flag) ? argv[argv.indexOf(flag) + 1] : argv.find((arg) => arg.startsWith(`${flag}=`))?.split("=")[1];

/** A program may be a script, which follows its interpreter. */
const isNamed = (argv: string[], name: string): boolean =>
  argv.slice(0, 2).some((arg) => !arg.startsWith("-") && arg.toLowerCase().includes(name));

export function harnessOf(argv: string[]): Harness | undefined {
  if (argv.includes("app-server") && isNamed(argv, "codex")) {
    if (argv.some((arg) => /^(daemon|generate-.*|--help)$/.test(arg))) return undefined;
    const isOnStdio = (valueAfter(argv, "--listen") ?? "stdio://") === "stdio://";
    return { name: "Codex", speaksLines: isOnStdio && !argv.includes("proxy") };
  }
  if (!valueAfter(argv, "--output-format")) return undefined;
  if (!isNamed(argv, "claude") && !argv.includes("--permission-prompt-tool")) return undefined;
  const speaksLines = ["--input-format", "--output-format"].every((flag) => valueAfter(argv, flag) === "stream-json");
  return { name: "the Claude CLI", speaksLines, model: valueAfter(argv, "--model") };
}

function hasCodexLimit({ argv, env }: Launch): boolean {
  const home = env.CODEX_HOME ?? path.join(env.HOME ?? os.homedir(), ".codex");
  const files = [home, "/etc/codex"].map((folder) => path.join(folder, "config.toml"));
  const setting = new RegExp(`^\\s*["']?${CODEX_LIMIT}\\b`, "m");
  return (
    argv.some((arg) => arg.includes(CODEX_LIMIT)) ||
    files.some((file) => setting.test(orNothing(() => fs.readFileSync(file, "utf8")) ?? ""))
  );
}

/** Holds each tool's output to about `bytes`, unless the owner has set the program's own option. */
export function withOutputLimit({ name }: Harness, launch: Launch, bytes: number): Launch {
  const { argv, env } = launch;
  // Claude's settings files overrule its environment.
  if (name !== "Codex") return { argv, env: { [CLAUDE_LIMIT]: String(bytes), ...env } };
  if (hasCodexLimit(launch)) return launch;
  // Codex forgets each -c before `app-server` if there is one after it, so this one joins the last of the others.
  const last = argv.findLastIndex((arg) => /^(-c|--config)(=|$)/.test(arg));
  const option = `${CODEX_LIMIT}=${Math.ceil(bytes / BYTES_A_TOKEN)}`;
  return { argv: argv.toSpliced(last < 0 ? argv.indexOf("app-server") : last, 0, "-c", option), env };
}

/** Whose all of a harness's work is. Claude serves one session, and Codex all of the agent in whose folder its home is. */
export function ownerOf({ name }: Harness, { env }: Launch, starter: Caller): Caller {
  if (name !== "Codex") return starter;
  return env.CODEX_HOME?.includes(`/agents/${starter.agent}/`) ? { agent: starter.agent } : {};
}
