// `openclaw guard …`, which passes its arguments to the llm-stream-guard command.
import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import type { Command } from "commander";
import { CALLING_APP_VARIABLE } from "../../src/openclaw/entry.ts";

export interface CliCommand {
  /** The plugin's folder. */
  root: string;
  app: string;
  name: string;
  description: string;
}

export function addCliCommand(program: Command, { root, app, name, description }: CliCommand): void {
  program
    .command(name)
    .description(description)
    .argument("[words...]")
    .allowUnknownOption()
    .helpOption(false)
    .action(async (words: string[]) => {
      // For a --profile, OpenClaw has already put the state folder into the environment.
      const env = { ...process.env, [CALLING_APP_VARIABLE]: app };
      const child = spawn(process.execPath, [path.join(root, "dist", "cli.js"), ...words], { env, stdio: "inherit" });
      const [code] = await once(child, "exit");
      process.exitCode = code ?? 1;
    });
}
