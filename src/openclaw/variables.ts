// The gateway's environment variables, for the redactor. OpenClaw reads its files of variables only after the guard has
// started the watchdog, and the llm-stream-guard command never inherits them, so the guard reads them for itself.
import fs from "node:fs";
import path from "node:path";
import { parse } from "dotenv";
import { isObject, type Json } from "../json/json.ts";
import { live } from "../system/live.ts";
import { orNothing } from "../util/errors.ts";
import { liveGatewayConfig } from "./config.ts";
import { userPath } from "./paths.ts";

/** OpenClaw skips a larger file (2026.9.6, src/infra/dotenv-global-core.ts, which also names the files). */
const MAX_FILE_BYTES = 1024 * 1024;

function readDotEnv(file: string): NodeJS.ProcessEnv {
  const stat = fs.statSync(file);
  return stat.isFile() && stat.size <= MAX_FILE_BYTES ? parse(fs.readFileSync(file)) : {};
}

const stringsIn = (block: unknown): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(isObject(block) ? block : {}).filter(([, value]) => typeof value === "string"));

/** Follows the files. Each source stays a set of its own, since a value that another overrides is still a secret. */
export function liveGatewayVariables(
  state: string,
  config: () => Json = liveGatewayConfig(state, process.env),
): () => NodeJS.ProcessEnv[] {
  const fromFiles = live((follow) =>
    [path.join(state, ".env"), ".env", userPath("~/.config/openclaw/gateway.env", process.env)].map((file) => {
      follow(file);
      return orNothing(() => readDotEnv(file)) ?? {};
    }),
  );
  return () => [process.env, ...fromFiles(), stringsIn(config()?.env), stringsIn(config()?.env?.vars)];
}
