import path from "node:path";
import { Option } from "commander";
import { findState, profileIn } from "../src/openclaw/paths.ts";
import { shellWord } from "../src/util/printable.ts";
import { Refusal } from "./refusal.ts";

/** The options that say which gateway is meant. */
export interface GatewayOptions {
  appDir?: string;
  profile?: string;
}

export const appDirOption = (): Option =>
  new Option("--app-dir <folder>", "the OpenClaw install (default: OPENCLAW_APP_DIR, the openclaw on PATH, or /app)");

export const profileOption = (): Option =>
  new Option("--profile <name>", "the gateway's profile, as in `openclaw --profile`");

export function stateOf({ profile }: GatewayOptions): string {
  if (profile !== undefined && !/^[\w-]+$/.test(profile)) {
    throw new Refusal(`${JSON.stringify(profile)} is no profile's name.`, 'Use letters, digits, "_" and "-".');
  }
  return findState(process.env, profile);
}

export const openclawCommand = ({ profile = profileIn(process.env) }: GatewayOptions): string =>
  `openclaw${profile ? ` --profile ${profile}` : ""}`;

export const restartCommand = (options: GatewayOptions): string => `${openclawCommand(options)} gateway restart`;

/** A command of the guard in a sentence, with its switches. The first group is one that takes --app-dir. */
const ADVISED =
  /llm-stream-guard (?:(deploy|status|uninstall)|events|report|spend|pause|resume|runs|stop|watchdog|alert test)\b(?: --(?!app-dir)[a-z-]+)*/g;

/** Gives each command in some advice the options that name this gateway. Without them it would act on another. */
export function aimedAt({ profile = profileIn(process.env), appDir }: GatewayOptions, advice: string): string {
  const install =
    appDir !== undefined && !advice.includes("--app-dir") && `--app-dir ${shellWord(path.resolve(appDir))}`;
  return advice.replace(ADVISED, (command, takesInstall) =>
    [command, profile && `--profile ${shellWord(profile)}`, takesInstall && install].filter(Boolean).join(" "),
  );
}

export const example = (...lines: string[]): string =>
  `\nExample${lines.length > 1 ? "s" : ""}:\n${lines.map((line) => `  ${line}`).join("\n")}`;
