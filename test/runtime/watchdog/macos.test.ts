import { expect, test } from "vitest";
import { createMacos } from "../../../runtime/watchdog/macos.ts";
import { createSampler } from "../../../runtime/watchdog/sampler.ts";
import { commands } from "../../../src/store/kinds.ts";
import { stateIdOf } from "../../../src/store/mark.ts";
import { temporaryFolder } from "../../support/folders.ts";
import { RULES } from "../../support/samples.ts";

const MARK = `LLM_STREAM_GUARD_MARK=${stateIdOf("/state")}:c1`;
// In the form that ps(1) documents for macOS. Each row ends with what `-E` adds.
const ROWS = [
  ["    1     0 Ss    12080  41:07.55 Mon Jan  5 08:00:01 2026     /sbin/launchd", ""],
  ["  900     1 S    812000 1234:05.10 Mon Jan  5 08:01:00 2026     openclaw-gateway", " HOME=/Users/me"],
  ["  950   900 R    204800   1:02.50 Thu Jan 15 09:30:00 2026     /bin/zsh -c make", ` API_KEY=secret ${MARK} A=b c`],
  ["  951   950 R+     1024   0:00.01 Thu Jan 15 09:30:01 2026     /usr/bin/clang a.c", ""],
  ["  952   950 Z         0   0:00.00 Thu Jan 15 09:30:01 2026     <defunct>", ""],
  ["  953     1 R      1024   0:09.00 Thu Jan 15 09:30:02 2026     ./job", ` ${MARK} LLM_STREAM_GUARD_SPARE=1`],
  [`  960     1 R      1024   0:09.00 Thu Jan 15 09:30:02 2026     grep -r ${MARK} .`, " HOME=/Users/me"],
];

function onMac(state = "/state") {
  const calls = [];
  const ps = (args) =>
    calls.push(args) && ROWS.map(([row, env]) => `${row}${args.includes("-E") ? env : ""}\n`).join("");
  const scope = { state, workspaces: () => ["/"], rules: () => RULES, runs: () => [] };
  return { calls, sampler: createSampler(createMacos(ps), scope) };
}

test("one `ps` call gives the agent's processes and their use, with no I/O and none of their environment", () => {
  const { calls, sampler } = onMac();
  const { measured, host } = sampler.sample();
  expect(sampler.isRunning({ pid: 900, start: "Mon Jan  5 08:01:00 2026" })).toBe(true);
  expect(calls).toHaveLength(1);
  expect(measured.slice(0, 3)).toMatchObject([
    {
      process: { pid: 950, name: "zsh", argv: ["/bin/zsh", "-c", "make"] },
      usage: { demandMs: 62_500, rssBytes: 200 * 2 ** 20, countsMappedFiles: true },
    },
    { process: { pid: 951, commandId: "c1", heavy: "clang*" } },
    { process: { pid: 953, spared: "asked" } },
  ]);
  expect([measured[0].usage.io, host.memory]).toEqual([undefined, undefined]);
  expect(JSON.stringify(measured)).not.toContain("secret");
});

test("the look before a kill spares a stranger that has a mark among its arguments", () => {
  const killable = onMac()
    .sampler.processes(true)
    .filter(({ spared }) => !spared);
  expect(killable.map(({ pid }) => pid)).toEqual([950, 951]);
});

test("a shell whose mark `ps` hides is known by the gateway's record, unless its PID has a new owner", () => {
  const state = temporaryFolder();
  const { sampler } = onMac(state);
  commands.write(state, "new", { pid: 951, startedAt: Date.parse("2026-01-15T09:30:01.800Z") });
  commands.write(state, "old", { pid: 900, startedAt: Date.parse("2026-01-04T08:01:00Z") });
  expect(sampler.processes()).toMatchObject([{ pid: 951, commandId: "new" }]);
});
