import { expect, test } from "vitest";
import { createLineage } from "../../../src/watchdog/lineage.ts";

const mark = (commandId, stateId = "ours") => ({ mark: { stateId, commandId } });
const listed = (pid, ppid, more = {}) => ({
  pid,
  ppid,
  start: "s",
  name: "sh",
  argv: ["sh"],
  hasSpareVariable: false,
  ...more,
});
const heavyEntryOf = (name) => (name === "gcc" ? name : undefined);

/** Makes a function that gives "pid command reprieve" for each of the agent's processes. */
function watcher({ pids = [], commands = [] } = {}) {
  const lineage = createLineage("ours");
  const inputs = {
    argvOf: ({ argv }) => argv,
    matcherFor: () => heavyEntryOf,
    protectedPids: new Set(pids),
    protectedCommands: new Set(commands),
  };
  return (...all) =>
    lineage(new Map(all.map((one) => [one.pid, one])), inputs)
      .map(({ pid, commandId, spared, heavy }) => [pid, commandId, spared ?? heavy ?? ""].join(" ").trim())
      .sort();
}

test("the agent's are the marked and their descendants, but not the gateway's children or another state's", () => {
  const all = [
    listed(2, 1),
    listed(3, 2),
    listed(5, 4),
    listed(4, 2, mark("a")),
    listed(6, 4, mark("b", "theirs")),
    listed(7, 6),
  ];
  expect(watcher({ pids: [2] })(...all)).toEqual(["4 a", "5 a"]);
});

test("an unmarked orphan stays the agent's, and the next owner of its PID is a stranger", () => {
  const see = watcher();
  see(listed(4, 2, mark("a")), listed(5, 4));
  expect(see(listed(5, 1))).toEqual(["5 a"]);
  expect(see(listed(5, 1, { start: "later" }))).toEqual([]);
});

test("a request to be spared, and heavy work, pass down and not up", () => {
  const all = [
    listed(2, 1, mark("a")),
    listed(3, 2, { hasSpareVariable: true }),
    listed(4, 3),
    listed(5, 2, { name: "gcc" }),
    listed(6, 5),
  ];
  expect(watcher()(...all)).toEqual(["2 a", "3 a asked", "4 a asked", "5 a gcc", "6 a gcc"]);
});

test.each([
  ["its record", {}, [3]],
  ["its title", { name: "openclaw-gatewa" }, []],
  ["its command line", { argv: ["node", "/app/dist/index.js", "--profile", "x", "gateway", "--port", "1"] }, []],
])("a command that runs a gateway, known by %s, is spared, and that gateway's commands are not", (_, more, pids) => {
  const see = watcher({ pids });
  const all = [listed(2, 1, mark("a")), listed(3, 2, more), listed(4, 3), listed(5, 3)];
  expect(see(...all)).toEqual(["2 a gateway", "3 a gateway", "4 a gateway", "5 a gateway"]);
  // One fork has now become a command, and the gateway has died.
  expect(see(listed(4, 1), listed(5, 1, mark("b")))).toEqual(["4 a gateway", "5 b"]);
});

test("an orphan of the command that started a gateway is spared too", () => {
  expect(watcher({ commands: ["a"] })(listed(4, 1, mark("a")))).toEqual(["4 a gateway"]);
});

test("parents that form a ring, as a torn listing can show, are no one's", () => {
  expect(watcher()(listed(2, 3), listed(3, 2), listed(0, 0))).toEqual([]);
});

test("a wish in a shell's command line spares a child whose environment is hidden, and no child that shows none", () => {
  const shell = listed(2, 1, { ...mark("a"), argv: ["sh", "-c", "LLM_STREAM_GUARD_SPARE=1 one; two"] });
  const see = watcher();
  expect(see(shell, listed(3, 2), listed(4, 2, mark("a")))).toEqual(["2 a asked", "3 a asked", "4 a"]);
  // The shell has become its last program.
  expect(see(listed(2, 1))).toEqual(["2 a asked"]);
});

test("each command of a harness is one of its own, and the harness and its servers are not the agent's", () => {
  const shared = { mark: { stateId: "ours", commandId: "h", isShared: true } };
  const harness = [listed(2, 1, { argv: ["codex", "app-server"] }), listed(3, 2)];
  const watch = watcher();
  expect(watch(...harness, listed(4, 2, shared), listed(5, 4, shared), listed(6, 2, shared))).toEqual([
    "4 h-4",
    "5 h-4",
    "6 h-6",
  ]);
  expect(watch(...harness, listed(5, 1, shared))).toEqual(["5 h-4"]);
});
