// A gateway after a plain `deploy`. Each topic can also run alone: `npm run test:gateway -- block -t TOPIC`.

import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { liveWatchdog } from "../../src/store/watchdog-record.ts";
import { isRunning, until } from "../support/watched.ts";
import { gateway, useGateway } from "./gateway.ts";

useGateway();

// This one counts the stuck runs in the gateway's transcripts, so no other may come before it.
describe("stuck", () => import("./topics/stuck.ts"));
describe("continued responses", () => import("./topics/stuck-continued.ts"));
describe("slowed runs", () => import("./topics/stuck-slowed.ts"));
describe("streams", () => import("./topics/streams.ts"));
describe("output", () => import("./topics/output.ts"));
describe("tools", () => import("./topics/tools.ts"));
describe("sockets", () => import("./topics/sockets.ts"));
// These two put warnings in the gateway's log, where those above expect none.
describe("watchdog", () => import("./topics/watchdog.ts"));
describe("real work", () => import("./topics/real-work.ts"));

test("status shows the heartbeat, and the watchdog ends with the gateway", async () => {
  const { pid } = liveWatchdog(gateway.state);
  expect(await gateway.status()).toMatchObject({ ok: true, watchdog: { pid } });
  await gateway.stop();
  await until(() => !isRunning(pid));
  expect(fs.readdirSync(path.join(gateway.state, "llm-stream-guard/runs"))).toEqual([
    expect.stringContaining("stopped"),
  ]);
});
