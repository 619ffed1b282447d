import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { expandGlob } from "../../../../runtime/tools/safe-read/glob.ts";
import { temporaryFolder, writeFiles } from "../../../support/folders.ts";
import { toolbox } from "../../../support/tools.ts";

const emptyFiles = (names) => Object.fromEntries(names.split(" ").map((name) => [name, ""]));
const matches = (folder, pattern, respectIgnore = true) =>
  expandGlob(`${folder}/${pattern}`, respectIgnore).map((file) => path.relative(folder, file));

test("a glob leaves out what git leaves out", () => {
  const folder = temporaryFolder({
    ".gitignore": "\ufeff*.log\r\n# a comment\r\n\r\n!keep.log\r\nbuild/\r\n/top.txt\r\nvendor\r\n",
    "app/.gitignore": "!build/\n!debug.log\nsecret.*\n",
    "vendor/.gitignore": "!*\n",
    ...emptyFiles("a.txt a.log B.LOG keep.log top.txt local.txt secret.txt build/x.js vendor/x.js lib/build"),
    ...emptyFiles(
      "app/top.txt app/debug.log app/x.log app/secret.txt app/build/x.js app/build/x.log app/deep/secret.js",
    ),
  });
  const env = { PATH: process.env.PATH, HOME: folder, GIT_CONFIG_NOSYSTEM: "1" };
  const git = (...args) => execFileSync("git", args, { cwd: folder, env, encoding: "utf8", stdio: "pipe" });
  git("init");
  writeFiles(folder, { ".git/info/exclude": "local.txt\n" });
  const listed = git("-c", "core.ignorecase=false", "ls-files", "--others", "--exclude-standard").trim().split("\n");
  const expected = listed.filter((name) => !name.endsWith(".gitignore")).sort();
  expect(expected).toContain("app/build/x.js");
  expect(matches(folder, "**")).toEqual(expected);
  expect(matches(folder, "app/**")).toEqual(expected.filter((name) => name.startsWith("app/")));
});

test("when only ignored files match, it says how to get them", () => {
  const folder = temporaryFolder({ ".git/HEAD": "", ".gitignore": "dist\n", "dist/a.js": "" });
  expect(() => matches(folder, "dist/*.js")).toThrow("add --no-ignore");
  expect(matches(folder, "dist/*.js", false)).toEqual(["dist/a.js"]);
});

test("a repository inside another has only its own rules", () => {
  const folder = temporaryFolder({ ".gitignore": "*\n", ...emptyFiles(".git/HEAD inner/.git/HEAD inner/a.txt") });
  expect(matches(folder, "inner/*")).toEqual(["inner/a.txt"]);
});

test("links to files match, and a link that leads in a circle does no harm", () => {
  const folder = temporaryFolder(emptyFiles("a.txt"));
  for (const [name, target] of [
    ["b.txt", "a.txt"],
    ["broken.txt", "gone"],
    ["again", "."],
  ]) {
    fs.symlinkSync(target, path.join(folder, name));
  }
  expect(matches(folder, "**/*.txt")).toEqual(["a.txt", "b.txt"]);
});

test("outside a repository .gitignore still counts, but not for a file that is named", async () => {
  const box = toolbox({ ".gitignore": "*.log\n", "src/a.log": "log\n", "src/a.txt": "1\n2\n" });
  const { stdout } = await box.run(["safe_read", "src/*:-1", "src/a.log"]);
  expect(stdout).toBe("==> src/a.txt <==\n2\t2\n==> src/a.log <==\n1\tlog\n");
});

test.each([
  ["ch{10..12}.md", ["ch10.md", "ch11.md", "ch12.md"]],
  ["ch{12..0..11}.md", ["ch1.md", "ch12.md"]],
  ["ch{01..2}.md", ["ch01.md"]],
  ["ch{a..b}.md", ["cha.md"]],
  ["ch{2..2}.md", ["ch2.md"]],
])("%s is a range, as in a shell", (pattern, wanted) => {
  const folder = temporaryFolder(
    Object.fromEntries([0, 1, "01", 2, 10, 11, 12, 13, "a", "c"].map((n) => [`ch${n}.md`, ""])),
  );
  expect(expandGlob(`${folder}/${pattern}`, false).map((file) => path.basename(file))).toEqual(wanted);
});
