import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { gateway } from "../gateway.ts";

const LOOK = { blocks: [{ tool: "read", args: { path: "job-status.txt" } }] };
const DONE = { blocks: [{ text: "Done." }] };
/** Were the run still slowed, its last holds would be a minute each, and the test would time out. */
const STEPS = 75;

test("a quick poll is slowed and not ended, and `allow` lets it finish", async () => {
  fs.writeFileSync(path.join(gateway.workspace, "job-status.txt"), "queued\n");
  let allowed: Promise<{ stdout: string }> | undefined;
  const allow = async () => {
    const { id } = (await gateway.events("stuck")).find(({ outcome }) => outcome === "slowed");
    return gateway.guard("allow", id);
  };
  const { text, requests } = await gateway.turn((_, index) => {
    if (index === 36) allowed = allow();
    return index < STEPS ? LOOK : DONE;
  });
  expect((await allowed).stdout).toMatch(/^Allowed that run/);
  expect([text, requests.length]).toEqual(["Done.", STEPS + 1]);
});
