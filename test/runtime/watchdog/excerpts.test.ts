import { expect, test } from "vitest";
import { excerpt } from "../../../runtime/watchdog/excerpts.ts";

test("an excerpt is the last lines of any amount of output", async () => {
  const { lines, whyMissing } = await excerpt("seq", ["500000"], 30_000);
  expect([lines.length, lines.at(-1), whyMissing]).toEqual([8, "500000", undefined]);
});

test.each([
  ["no-such-program", [], 30_000, "it is not installed"],
  ["sleep", ["30"], 100, "it took over 0.1 s"],
  ["sh", ["-c", "echo Operation not permitted >&2; exit 1"], 30_000, "this user may not read it"],
  ["true", [], 30_000, "it had nothing to show"],
])("%s %j gives a reason in place of lines", async (source, args, timeoutMs, whyMissing) => {
  expect(await excerpt(source, args, timeoutMs)).toMatchObject({ whyMissing });
});
