import { expect, test } from "vitest";
import { inSlices } from "../../../src/util/work.ts";

function* busy(ms) {
  for (const end = performance.now() + ms; performance.now() < end; ) yield;
  return "done";
}

test("short work waits for nothing, and long work lets others run before it ends", async () => {
  expect(inSlices(busy(0))).toBe("done");
  const order = [];
  setImmediate(() => order.push("other"));
  order.push(await inSlices(busy(40)));
  expect(order).toEqual(["other", "done"]);
});
