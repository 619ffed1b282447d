import { expect, test } from "vitest";
import { trackVictims } from "../../../src/watchdog/victims.ts";
import { agent } from "../../support/samples.ts";

const [shell, culprit, child, sibling] = [agent(2), agent(3, 2), agent(4, 3), agent(5, 2)];

function victims(atFirst, later = atFirst) {
  const among = trackVictims(culprit, atFirst);
  among(atFirst);
  return among(later)
    .map(({ pid }) => pid)
    .sort();
}

test("a kill takes the culprit and its descendants, and not its parent, its siblings or a spared child", () => {
  expect(victims([shell, culprit, child, sibling, agent(6, 4), agent(7, 3, { spared: "asked" })])).toEqual([3, 4, 6]);
});

test("a victim stays one when it is orphaned, and the next owner of its PID is none", () => {
  expect(victims([shell, culprit, child], [shell, agent(3, 2, { start: "later" }), agent(4), agent(8, 4)])).toEqual([
    4, 8,
  ]);
});

test("a new orphan is a victim only when nothing else in the command can have started it", () => {
  expect(victims([culprit], [agent(9), agent(10, 1, { commandId: "other" })])).toEqual([9]);
  expect(victims([shell, culprit], [shell, culprit, agent(9)])).toEqual([3, 9]);
  expect(victims([shell, culprit], [shell, agent(9)])).toEqual([]);
  expect(victims([shell, culprit, sibling], [shell, culprit, sibling, agent(9)])).toEqual([3]);
});

test("a fork of the culprit is a victim, and a second run of one of its children is not", () => {
  const later = [agent(8, 1, { argv: culprit.argv }), agent(9, 1, { argv: child.argv })];
  expect(victims([shell, culprit, child], later)).toEqual([8]);
});
