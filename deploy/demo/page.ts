import { packagePath } from "../bundle.ts";
import type { Stage } from "./stage.ts";

/** The page says whether a gateway is guarded, so the stand-in runs as one until its watchdog is up and the page is written. */
const GATEWAY = `import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
export default async ({ cli, file }) => {
  const guard = (...args) => promisify(execFile)(process.execPath, [cli, ...args]).catch((failure) => failure);
  const isUp = async () => JSON.parse((await guard("status", "--json", "--app-dir", "app")).stdout).ok;
  for (let tries = 0; tries < 10 && !(await isUp()); tries++) await sleep(200);
  const { stderr, code } = await guard("report", "--html", file);
  return code ? stderr : "";
};`;

/** Writes the owner's page of the scenes that were played. Returns the command's complaint, or an empty string. */
export const writeDemoPage = (stage: Stage, file: string): Promise<string> =>
  stage.run(GATEWAY, { cli: packagePath("dist", "cli.js"), file }, { asGateway: true });
