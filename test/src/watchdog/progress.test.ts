import { expect, test } from "vitest";
import { withoutInheritedSockets } from "../../../src/watchdog/progress.ts";
import { agent, readings } from "../../support/samples.ts";

/** The sockets that count for each of a line of descendants, given as [program, its sockets]. */
function ownSockets(...line) {
  const members = line.map(([program, sockets], i) => ({
    process: agent(7 + i, 6 + i, { argv: [program] }),
    usage: readings(0, () => ({ io: { sockets } }))[0],
  }));
  return withoutInheritedSockets(members).map(({ usage }) => usage.io.sockets);
}

test("a socket that came down from the command's shell is nobody's own", () => {
  expect(ownSockets(["bash", [40]], ["curl", [40, 50]])).toEqual([[], [50]]);
});

test("a standard stream that an inner shell has set aside is no traffic", () => {
  expect(ownSockets(["timeout", []], ["bash", [40]], ["curl", [50]])).toEqual([[], [], [50]]);
});
