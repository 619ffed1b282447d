import type { Json } from "../../src/json/json.ts";
import type { PluginPlace } from "../../src/openclaw/plugin-place.ts";
import type { Settings } from "../../src/settings/schema.ts";
import type { GatewayRecord } from "../../src/store/gateway-starts.ts";
import type { FoundInstall, Install } from "../install/find.ts";

/** The facts that `status` gathers once and gives to every check. */
export interface Deployment {
  state: string;
  install?: Install;
  /** Every install that was found, with `install` first. */
  installs: FoundInstall[];
  /** `isGuarding`: it is current and enabled, so the install needs no block. */
  plugin: PluginPlace & { files: string; obstacle?: string; isGuarding: boolean; isDisabled: boolean };
  settings: Settings;
  settingsProblems: string[];
  /** Hides secrets in a fact that quotes the settings or the environment. Remarks are redacted by `status` itself. */
  redact(text: string): string;
  /** The running gateways that have the guard in them. */
  gateways: GatewayRecord[];
  /** `openclaw`, with the profile. */
  openclawCommand: string;
  restartCommand: string;
}

export interface Remark {
  /** Only a problem makes `status` fail. */
  level: "ok" | "info" | "warning" | "problem";
  text: string;
  /** What to do about it. */
  next?: string;
}

export interface Section {
  /** The key of `facts` in the JSON. */
  name: string;
  title: string;
  facts: Json;
  remarks: Remark[];
}

export type Check = (deployment: Deployment) => Section;

export const ok = (text: string): Remark => ({ level: "ok", text });
export const info = (text: string, next?: string): Remark => ({ level: "info", text, next });
export const warning = (text: string, next?: string): Remark => ({ level: "warning", text, next });
export const problem = (text: string, next?: string): Remark => ({ level: "problem", text, next });
