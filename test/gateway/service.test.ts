// A gateway that believes it is a service starts its commands through helpers.

import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, expect, test } from "vitest";
import { expectContained, resultOfExec } from "./exec.ts";
import { NODE, useGateway } from "./gateway.ts";

// Such a gateway asks systemd about its unit. Stand-ins keep it away from the host's own.
const bin = fs.mkdtempSync(path.join(os.tmpdir(), "guard-bin-"));
for (const name of ["systemctl", "busctl"])
  fs.writeFileSync(path.join(bin, name), "#!/bin/sh\nexit 1\n", { mode: 0o755 });
afterAll(() => fs.rmSync(bin, { recursive: true }));

const gateway = useGateway({
  files: { "llm-stream-guard.json": "{ watchdog: { sampleSeconds: 0.5, poisonPill: { seconds: 3 } } }" },
  env: {
    OPENCLAW_SERVICE_MARKER: "openclaw",
    OPENCLAW_SERVICE_KIND: "gateway",
    PATH: [bin, path.dirname(NODE), process.env.PATH].join(path.delimiter),
  },
});

test("a silent computation is contained with its session, which a helper leads", () => expectContained(gateway));

test("the socket that every command inherits is no sign of progress", async () => {
  expect(await resultOfExec(gateway, { command: "timeout 30 yes >/dev/null" })).toContain(
    "LLM Stream Guard killed yes",
  );
});
