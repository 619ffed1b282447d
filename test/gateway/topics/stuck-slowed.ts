import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { releaseAt } from "../../../src/openclaw/releases.ts";
import { isNewer } from "../../../src/util/version.ts";
import { APP, gateway } from "../gateway.ts";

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

test.skipIf(isNewer("2026.9.6", releaseAt(APP)))(
  "a run that watches its own status card times out while slowed",
  async () => {
    const { provider } = gateway;
    const { script } = provider;
    onTestFinished(() => void Object.assign(provider, { script }));
    provider.script = () => ({ blocks: [{ tool: "tool_call", args: { id: "session_status", args: {} } }] });
    const run = { message: "Go on, please.", sessionKey: "agent:main:card", idempotencyKey: "card", timeout: 30 };
    await gateway.openclaw("gateway", "call", "agent", "--timeout", "60000", "--params", JSON.stringify(run));
    const eventsOfRun = async () => (await gateway.events("stuck")).filter(({ session }) => session === run.sessionKey);
    await expect
      .poll(eventsOfRun, { timeout: 60_000, interval: 3000 })
      .toMatchObject([{ outcome: "warned" }, { outcome: "slowed" }, { outcome: "slowed", timedOut: true }]);
  },
);
