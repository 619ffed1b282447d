import { PRIVATE_FOLDER, storePath } from "../src/store/folder.ts";
import type { Change, Plan } from "./change.ts";
import { obstacleTo } from "./files.ts";
import { exclusively } from "./lock.ts";
import { Refusal } from "./refusal.ts";

/** Plans changes in the gateway's state folder. If it can't be written, this throws before anything has changed. */
export function planInState(state: string, plan: () => Change[]): Plan {
  const changes = plan();
  if (changes.length > 0 && (obstacleTo(state) || obstacleTo(storePath(state)))) {
    const next = "Run the same command as the user that the gateway runs as.";
    throw new Refusal(`No permission to write to ${state}.`, next);
  }
  return { changes, carryOut: (run) => exclusively(storePath(state), PRIVATE_FOLDER, () => run(plan())) };
}
