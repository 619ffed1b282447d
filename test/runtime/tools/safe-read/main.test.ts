import fs from "node:fs";
import { expect, test } from "vitest";
import { numberedLines, toolbox } from "../../../support/tools.ts";

test("directories, devices, pipes and missing files are refused, and the other files are still shown", async () => {
  const box = toolbox({ "folder/a": "", good: "text\n" });
  const { stdout, stderr, status } = await box.bash("mkfifo queue; safe_read folder /dev/zero queue gone '*.no' good");
  expect([stdout, status]).toEqual(["==> good <==\n1\ttext\n", 1]);
  expect(stderr.trimEnd().split("\n")).toEqual(
    [
      "folder: it is a directory",
      "zero: it is a device",
      "queue: it is a pipe",
      "gone: no such file",
      "no file matches",
    ].map((text) => expect.stringContaining(text)),
  );
});

test.each(["it's $HOME.txt", "-n", "[id].tsx", "notes:12", "two\nlines é"])(
  "the advice for a file named %j can be pasted into a shell",
  async (name) => {
    const box = toolbox({ [name]: "one\ntwo\n", notes: "another file\n" });
    const { stdout } = await box.run(["safe_read", "--no-numbers", "--limit", "1", "--", name]);
    const [, advice] = stdout.match(/^one\n.*Continue with: (safe_read .*)\n$/);
    expect(await box.bash(advice)).toEqual({ stdout: "two\n", stderr: "", status: 0 });
  },
);

test("the advice names the program by its path when PATH doesn't lead to it", async () => {
  const box = toolbox({ file: numberedLines(500) });
  const { stdout } = await box.run([process.execPath, `${box.bin}/safe_read`, "file"], { PATH: "/usr/bin" });
  expect(stdout).toContain(`Continue with: ${box.bin}/safe_read --offset 197 file\n`);
});

test.runIf(fs.existsSync("/proc/self/status"))("a file that claims to be empty but isn't is read", async () => {
  expect((await toolbox().run(["safe_read", "/proc/self/status:1-1"])).stdout).toMatch(/^1\tName:/);
});

test.each([
  ["safe_read", "missing required argument"],
  ["safe_read --limit 0 file", "Expected a number of lines, from 1"],
  ["safe_read --offset ten file", "Expected a line number"],
  ["safe_read --offset 2 --cursor 9 file", "cannot be used with"],
  ["SAFE_READ_MAX_BYTES=8k safe_read file", "SAFE_READ_MAX_BYTES must be a whole number"],
])("%s is wrong usage", async (line, message) => {
  expect(await toolbox({ file: "a" }).bash(line)).toEqual({
    stdout: "",
    stderr: expect.stringContaining(message),
    status: 2,
  });
});

test("a reader may leave early", async () => {
  const box = toolbox({ file: numberedLines(200_000) });
  const result = await box.bash("set -o pipefail; SAFE_READ_MAX_BYTES=2000000 safe_read file | head -n 1");
  expect(result).toEqual({ stdout: "1\t1\n", stderr: "", status: 0 });
});
