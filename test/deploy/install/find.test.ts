import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { findInstall } from "../../../deploy/install/find.ts";
import { writeFiles } from "../../support/folders.ts";
import { newInstall } from "../../support/install.ts";

const envOf = ({ root }) => ({ PATH: `/no/such/folder:${root}/bin`, HOME: root });

test("the flag outranks the variable", () => {
  const [first, second] = [newInstall(), newInstall()];
  expect(findInstall(first.app, { OPENCLAW_APP_DIR: second.app })).toEqual({ app: first.app, version: "2026.3.28" });
  expect(findInstall(undefined, { OPENCLAW_APP_DIR: second.app }).app).toBe(second.app);
});

test("a symlinked command leads to its install", () => {
  const install = newInstall();
  fs.mkdirSync(path.join(install.root, "bin"));
  fs.symlinkSync("../my apps/open claw/openclaw.mjs", path.join(install.root, "bin/openclaw"));
  expect(findInstall(undefined, envOf(install)).app).toBe(install.app);
});

test.each([
  ["the installer's", 'exec node "$HOME/my apps/open claw/dist/index.js" "$@"'],
  ["one with a variable", 'APP=~/my\\ apps/open\\ claw\nexec /usr/bin/node "$APP/openclaw.mjs" "$@"'],
  ["one that changes folder", 'cd "$HOME/my apps/open claw" && exec node openclaw.mjs "$@"'],
  ["one saved with CRLF", 'exec node "$HOME/my apps/open claw/openclaw.mjs"\r'],
  ["one that calls another", 'exec "$(dirname "$0")/../inner/openclaw" "$@"'],
  [
    "pnpm's",
    `basedir=$(dirname "$(echo "$0" | sed -e 's,\\\\,/,g')")
case \`uname\` in
    *CYGWIN*) basedir=\`cygpath -w "$basedir"\`;;
esac
exec node  "$basedir/../my apps/open claw/openclaw.mjs" "$@"`,
  ],
])("a wrapper script leads to its install: %s", (_, script) => {
  const install = newInstall();
  writeFiles(install.root, {
    "bin/openclaw": `#!/bin/sh\n# was /opt/old/openclaw.mjs\n${script}\n`,
    "inner/openclaw": `#!/bin/sh\nexec node '${install.app}/openclaw.mjs' "$@"\n`,
  });
  expect(findInstall(undefined, envOf(install)).app).toBe(install.app);
});

test("a named folder that holds no install is refused, though another install is at hand", () => {
  const install = newInstall();
  expect(() => findInstall(install.home, { OPENCLAW_APP_DIR: install.app })).toThrow(
    `--app-dir: ${install.home} has no`,
  );
});

test.skipIf(fs.existsSync("/app/openclaw.mjs"))("with no install, every place tried is listed", () => {
  const install = newInstall();
  writeFiles(install.root, { "bin/openclaw": '#!/bin/sh\nexec "$HOME/bin/openclaw"\n' });
  expect(() => findInstall(undefined, envOf(install))).toThrow(
    /OPENCLAW_APP_DIR.*\n.*bin\/openclaw leads to no.*\n.*\/app/,
  );
});
