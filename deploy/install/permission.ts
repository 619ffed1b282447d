import { shellWord } from "../../src/util/printable.ts";
import { obstacleTo } from "../files.ts";
import { Refusal } from "../refusal.ts";

export class NoPermission extends Refusal {}

/** Under sudo the home folder is root's, and not that of the gateway's user. */
export const isUnderSudo = (env: NodeJS.ProcessEnv): boolean =>
  process.getuid?.() === 0 && (env.SUDO_USER ?? "root") !== "root";

export function assertWritable(folders: string[], command: "deploy" | "uninstall", app: string): void {
  for (const folder of folders) {
    const obstacle = obstacleTo(folder);
    if (obstacle === "EROFS") {
      const next =
        command === "deploy"
          ? "Load the guard as a plugin instead: llm-stream-guard deploy --plugin"
          : "Make it writable, or rebuild the image without the guard.";
      throw new NoPermission(`${folder} is on a read-only file system.`, next);
    }
    if (obstacle) {
      // sudo has a PATH of its own, which seldom holds this Node.
      const words = ["sudo", process.execPath, process.argv[1] ?? "", command, "--app-dir", app].map(shellWord);
      const other = command === "deploy" ? "\nOr, with no need of sudo: llm-stream-guard deploy --plugin" : "";
      throw new NoPermission(`No permission to write to ${folder}.`, `Run: ${words.join(" ")}${other}`);
    }
  }
}
