import { expect, test } from "vitest";
import { parseRequest } from "../../../../runtime/tools/safe-exec/request.ts";

test.each([
  ["30", 30],
  ["1.5s", 1.5],
  ["500ms", 0.5],
  ["10M", 600],
  [" 2 h", 7200],
])("--timeout %j is %d seconds", (text, timeoutSeconds) => {
  expect(parseRequest(["--timeout", text, "--", "-x"], {})).toMatchObject({ timeoutSeconds, command: "-x" });
});

test.each(["0", "-1", "soon", "1e3", "9999h", "make"])("--timeout %s is refused", (text) => {
  expect(() => parseRequest(["--timeout", text, "ls"], {})).toThrow(`not "${text}"`);
});

test.each([
  [{}, { maxBytes: 8192, tailBytes: 2048, isDefault: true }],
  [
    { SAFE_EXEC_MAX_BYTES: "", SAFE_EXEC_TAIL_BYTES: " 2048\r" },
    { maxBytes: 8192, tailBytes: 2048, isDefault: true },
  ],
  [{ SAFE_EXEC_MAX_BYTES: "1000" }, { maxBytes: 1000, tailBytes: 250, isDefault: false }],
  [{ SAFE_EXEC_MAX_BYTES: "50000" }, { maxBytes: 50_000, tailBytes: 2048, isDefault: false }],
  [{ SAFE_EXEC_TAIL_BYTES: "0" }, { maxBytes: 8192, tailBytes: 0, isDefault: false }],
])("the limits of %j", (env, limits) => {
  expect(parseRequest(["ls"], env).limits).toEqual(limits);
});

test.each(["8k", "-1", "0", "1.5", "0x10", "8,192", "99999999999"])("a limit of %s is refused by name", (text) => {
  expect(() => parseRequest(["ls"], { SAFE_EXEC_MAX_BYTES: text })).toThrow(
    /^SAFE_EXEC_MAX_BYTES must be a whole number/,
  );
});

test("a tail larger than the whole is refused", () => {
  expect(() => parseRequest(["ls"], { SAFE_EXEC_TAIL_BYTES: "9000" })).toThrow(
    "can't be more than SAFE_EXEC_MAX_BYTES",
  );
});

test("options end at the command's name", () => {
  expect(parseRequest(["--help", "ls"], {})).toBe("help");
  expect(parseRequest(["ls", "--help"], {})).toMatchObject({ command: "ls", args: ["--help"] });
  expect(() => parseRequest(["--timout", "3", "ls"], {})).toThrow("unknown option --timout");
});
