// A gateway that believes it is a service starts its commands through helpers.

import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { expectContained, resultOfExec } from "../exec.ts";
import { beforeStart, gateway, useSettings } from "../gateway.ts";

beforeStart(({ env }) => {
  // Such a gateway asks systemd about its unit. Stand-ins keep it away from the host's own.
  const bin = path.join(gateway.home, "bin");
  fs.mkdirSync(bin);
  for (const name of ["systemctl", "busctl"])
    fs.writeFileSync(path.join(bin, name), "#!/bin/sh\nexit 1\n", { mode: 0o755 });
  env.PATH = bin + path.delimiter + env.PATH;
  Object.assign(env, { OPENCLAW_SERVICE_MARKER: "openclaw", OPENCLAW_SERVICE_KIND: "gateway" });
});
useSettings({ watchdog: { sampleSeconds: 0.5, poisonPill: { seconds: 3 } } });

test.concurrent("a silent computation is contained with its session, which a helper leads", () =>
  expectContained(gateway));

test.concurrent("the socket that every command inherits is no sign of progress", async () => {
  expect(await resultOfExec(gateway, { command: "timeout 30 yes >/dev/null" })).toContain(
    "LLM Stream Guard killed yes",
  );
});
