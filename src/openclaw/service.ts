// The command line of a gateway's service, read from its definition. Neither systemctl nor launchctl is run.
import os from "node:os";
import path from "node:path";
import { listFolder, readText } from "../system/proc.ts";
import { orNothing } from "../util/errors.ts";
import { findState } from "./paths.ts";

export interface Service {
  file: string;
  /** The program and its arguments. */
  words: string[];
  /** Where a relative word starts from. */
  folder: string;
}

const SYSTEM_UNITS = "/etc/systemd/system";
const UNIT_WORD = /(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s"'\\])+/g;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

/** A unit with its drop-ins, of which a later line overrules an earlier one. */
function unitText(file: string): string {
  const dropIns = listFolder(`${file}.d`).filter((name) => name.endsWith(".conf"));
  const files = [file, ...dropIns.sort().map((name) => path.join(`${file}.d`, name))];
  return files.map((each) => readText(each) ?? "").join("\n");
}

function readUnit(file: string, text: string, home: string): Service | undefined {
  const lines = text.replace(/^\s*[#;].*/gm, "").replace(/\\\r?\n/g, " ");
  const setting = (name: string): string | undefined =>
    [...lines.matchAll(new RegExp(`^\\s*${name}[ \\t]*=(.*)`, "gm"))]
      .at(-1)?.[1]
      ?.trim()
      .replace(/%([h%])/g, (_, letter) => (letter === "h" ? home : "%"));
  const user = setting("User");
  if (user && ![orNothing(() => os.userInfo().username), String(process.getuid?.())].includes(user)) return undefined;
  const words = (
    setting("ExecStart")
      ?.replace(/^[@:+!-]+/, "")
      .match(UNIT_WORD) ?? []
  ).map((word) => word.replace(/\\(.)|["']/g, (quote, escaped) => escaped ?? (word.startsWith(quote) ? "" : quote)));
  return { file, words, folder: path.resolve(home, setting("WorkingDirectory")?.replace(/^-?(~\/?)?/, "") ?? "") };
}

function readPlist(file: string, text: string, home: string): Service {
  const list = /<key>ProgramArguments<\/key>\s*<array>(.*?)<\/array>/s.exec(text)?.[1] ?? "";
  const words = [...list.matchAll(/<string>(.*?)<\/string>/gs)].map(([, word = ""]) =>
    word.replace(/&(\w+);/g, (whole, name) => ENTITIES[name] ?? whole),
  );
  return { file, words, folder: home };
}

/** The service of a state folder, under the name that `openclaw gateway install` gives it. */
export function findService(state: string, env: NodeJS.ProcessEnv, profile?: string): Service | undefined {
  const home = env.HOME ?? os.homedir();
  const named = profile ?? env.OPENCLAW_PROFILE?.trim();
  const suffix = named && named.toLowerCase() !== "default" ? named : undefined;
  const unit = env.OPENCLAW_SYSTEMD_UNIT?.trim() || `openclaw-gateway${suffix ? `-${suffix}` : ""}`;
  const label = env.OPENCLAW_LAUNCHD_LABEL?.trim() || `ai.openclaw.${suffix ?? "gateway"}`;
  const units = [path.join(home, ".config", "systemd", "user"), SYSTEM_UNITS].map((folder) =>
    path.join(folder, unit.replace(/(?<!\.service)$/, ".service")),
  );
  const plist = path.join(home, "Library", "LaunchAgents", `${label}.plist`);
  // A state folder in an unusual place belongs to the service only if that names it.
  const isUsual = state === findState({ HOME: home }, suffix);
  return [...units, plist]
    .map((file) => {
      const text = file === plist ? (readText(file) ?? "") : unitText(file);
      return isUsual || text.includes(state) ? (file === plist ? readPlist : readUnit)(file, text, home) : undefined;
    })
    .find((service) => service?.words.length);
}
