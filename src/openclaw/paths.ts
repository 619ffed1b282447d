// OpenClaw's rules for its home and state folders, and where it finds a plugin and a skill.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

function given(value: string | undefined): string | undefined {
  const text = value?.trim();
  return text && text !== "undefined" && text !== "null" ? text : undefined;
}

const expand = (file: string, home: string): string => path.resolve(file.replace(/^~(?=$|[\\/])/, () => home));

function findHome(env: NodeJS.ProcessEnv): string {
  const own = given(env.HOME) ?? given(env.USERPROFILE) ?? os.homedir();
  return expand(given(env.OPENCLAW_HOME) ?? own, own);
}

/** A path as the gateway reads it from its config or environment, where `~` is its home. */
export const userPath = (file: string, env: NodeJS.ProcessEnv): string => expand(file.trim(), findHome(env));

function profileState(profile: string | undefined, env: NodeJS.ProcessEnv): string {
  const isDefault = !profile || profile.toLowerCase() === "default";
  return path.join(findHome(env), isDefault ? ".openclaw" : `.openclaw-${profile}`);
}

/** `profile` is the command line's `--profile`, which outranks a state folder inherited from another profile. */
export function findState(env: NodeJS.ProcessEnv, profile?: string): string {
  const inherited = profileState(given(env.OPENCLAW_PROFILE), env);
  const named = given(env.OPENCLAW_STATE_DIR);
  const explicit = named && userPath(named, env);
  if (explicit && !(profile && explicit === inherited)) return explicit;
  if (profile) return profileState(profile, env);
  const usual = profileState(undefined, env);
  const legacy = path.join(findHome(env), ".clawdbot");
  return !fs.existsSync(usual) && fs.existsSync(legacy) ? legacy : usual;
}

/** The profile that `openclaw --profile` has put into the environment, with its state folder. */
export function profileIn(env: NodeJS.ProcessEnv): string | undefined {
  const profile = given(env.OPENCLAW_PROFILE);
  const isOwn = profile && /^[\w-]+$/.test(profile) && findState(env) === profileState(profile, env);
  return isOwn && profile.toLowerCase() !== "default" ? profile : undefined;
}

export const PLUGIN_ID = "llm-stream-guard";

export const pluginFolder = (state: string): string => path.join(state, "extensions", PLUGIN_ID);

export const skillFolder = (state: string): string => path.join(state, "skills", PLUGIN_ID);
