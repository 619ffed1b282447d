import { Option } from "commander";
import { findState } from "../src/openclaw/paths.ts";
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

export const openclawCommand = ({ profile }: GatewayOptions): string =>
  `openclaw${profile ? ` --profile ${profile}` : ""}`;

export const restartCommand = (options: GatewayOptions): string => `${openclawCommand(options)} gateway restart`;

export const example = (...lines: string[]): string =>
  `\nExample${lines.length > 1 ? "s" : ""}:\n${lines.map((line) => `  ${line}`).join("\n")}`;
