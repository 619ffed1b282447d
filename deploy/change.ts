import fs from "node:fs";
import path from "node:path";
import { codeOf, messageOf } from "../src/util/errors.ts";
import { printable } from "../src/util/printable.ts";
import { removeIfEmpty } from "./files.ts";
import { Refusal } from "./refusal.ts";
import { say } from "./terminal.ts";

/** One step of a deploy or an uninstall. A dry run lists the same steps that a real one takes. */
export interface Change {
  /** As in "Would copy" and "Copied". */
  verbs: [string, string];
  object: string;
  make(): unknown;
}

export class DiskFull extends Refusal {}

export interface Plan {
  changes: Change[];
  /** Takes the lock and plans again, since another deploy may have changed the files meanwhile. */
  carryOut(run: (changes: Change[]) => number): Promise<number>;
}

/** `withParent` also removes the folder that it was in, if that is empty then. */
export function removal(folder: string, what: string, withParent = false): Change[] {
  function make(): void {
    fs.rmSync(folder, { recursive: true, force: true });
    if (withParent) removeIfEmpty(path.dirname(folder));
  }
  return fs.existsSync(folder) ? [{ verbs: ["remove", "Removed"], object: `${what}, ${folder}`, make }] : [];
}

function run(changes: Change[]): number {
  for (const { verbs, object, make } of changes) {
    make();
    say(`  ${verbs[1]} ${printable(object)}`);
  }
  return changes.length;
}

/** Returns the number of changes. */
export async function carryOut(plan: Plan, isDryRun = false): Promise<number> {
  if (isDryRun) for (const { verbs, object } of plan.changes) say(`  Would ${verbs[0]} ${printable(object)}`);
  if (isDryRun || plan.changes.length === 0) return plan.changes.length;
  try {
    return await plan.carryOut(run);
  } catch (error) {
    if (!codeOf(error)) throw error;
    const isFull = ["ENOSPC", "EDQUOT", "EFBIG"].includes(codeOf(error) ?? "");
    throw new (isFull ? DiskFull : Refusal)(
      `${isFull ? "There is no room on the disk" : "A file could not be changed"}: ${messageOf(error)}`,
      `Every file is as it was, or whole. ${isFull ? "Free some space" : "Mend that"}, then run the same command again.`,
    );
  }
}
