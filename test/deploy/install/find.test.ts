import fs from "node:fs";
import path from "node:path";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { findInstalls } from "../../../deploy/install/find.ts";
import { writeFiles } from "../../support/folders.ts";
import { newInstall, PACKAGE, STOCK } from "../../support/install.ts";

const findInstall = (...args) => findInstalls(...args)[0];
const envOf = ({ root }) => ({ PATH: `/no/such/folder:${root}/bin`, HOME: root });

test("the flag outranks the variable", () => {
  const [first, second] = [newInstall(), newInstall()];
  expect(findInstall(first.app, { OPENCLAW_APP_DIR: second.app })).toMatchObject({
    app: first.app,
    version: "2026.3.28",
  });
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

const UNIT = ".config/systemd/user/openclaw-gateway.service";
const unitOf = (app) => `[Service]\nExecStart=/usr/bin/node "${app}/dist/index.js" gateway --port 1\n`;

/** An install on PATH, and another one for its owner's service. */
function twoInstalls(filesFor) {
  const [onPath, served] = [newInstall(), newInstall()];
  fs.mkdirSync(path.join(onPath.root, "bin"));
  fs.symlinkSync(path.join(onPath.app, "openclaw.mjs"), path.join(onPath.root, "bin/openclaw"));
  writeFiles(onPath.home, filesFor(served.app));
  return { onPath, served, env: { PATH: `${onPath.root}/bin`, HOME: onPath.home, OPENCLAW_APP_DIR: "" } };
}

test.each([
  ["a unit", (app) => ({ [UNIT]: unitOf(app) })],
  [
    "a unit with CRLF and a broken line",
    (app) => ({ [UNIT]: unitOf(app).replace("node ", "node \\\n").replaceAll("\n", "\r\n") }),
  ],
  [
    "a drop-in",
    (app) => ({ [UNIT]: unitOf("/old"), [`${UNIT}.d/own.conf`]: `ExecStart=\n${unitOf(app)}# ExecStart=no` }),
  ],
  ["a relative script", (app) => ({ [UNIT]: `WorkingDirectory=${app}\nExecStart=node dist/index.js gateway` })],
  [
    "a wrapper",
    (app) => ({ [UNIT]: "ExecStart=%h/run gateway", run: `#!/bin/sh\nexec node "${app}/openclaw.mjs" "$@"` }),
  ],
  [
    "a launch agent",
    (app) => ({
      "Library/LaunchAgents/ai.openclaw.gateway.plist": `<key>ProgramArguments</key>
        <array><string>node</string><string>${app}/dist/index.js</string><string>gateway</string></array>`,
    }),
  ],
])("the service's install outranks the one on PATH: %s", (_, filesFor) => {
  const { onPath, served, env } = twoInstalls(filesFor);
  expect(findInstalls(undefined, env, onPath).map(({ app }) => app)).toEqual([served.app, onPath.app]);
});

test.each([
  ["another profile's", "", { profile: "work" }, "-work"],
  ["another state folder's", "", {}, "-elsewhere"],
  ["another user's", "User=somebody-else\n", {}, ""],
])("%s service is passed over", (_, line, target, suffix) => {
  const { onPath, env } = twoInstalls((app) => ({ [UNIT]: unitOf(app) + line }));
  expect(findInstall(undefined, env, { ...target, state: onPath.state + suffix }).app).toBe(onPath.app);
});

test.runIf(process.platform === "linux")("deploy and status go by the install that is running", async () => {
  const { onPath, served, env } = twoInstalls(() => ({}));
  await served.start(["gateway"], { HOME: onPath.home });
  const named = await onPath.status();
  expect(named.problems.at(-1).next).toContain(`deploy --app-dir '${served.app}'`);
  expect((await onPath.guard(["deploy"], { env })).stdout).toContain(`PATH is another: ${onPath.app}`);
  expect([served, onPath].map(({ runtime }) => fs.existsSync(runtime))).toEqual([true, false]);
  expect((await onPath.status({ env })).install).toMatchObject({ app: served.app, runtime: "current" });
});

test.runIf(process.platform === "linux").each(["command", "addon"])(
  "a gateway that has taken a title is traced to its install by its %s",
  async (trace) => {
    const { onPath, served, env } = twoInstalls(() => ({}));
    const gateway = await served.start(["gateway"], trace === "command" ? { _: `${served.app}/openclaw.mjs` } : {});
    if (trace === "addon") {
      const [addon] = globSync("node_modules/@rollup/*/*.node", { cwd: PACKAGE, absolute: true });
      fs.copyFileSync(addon, path.join(served.app, "dist/some.node"));
      await gateway.run('void require("./some.node")');
    }
    await gateway.run('process.title = "openclaw-gateway"');
    writeFiles(onPath.state, { [`tmp/openclaw-${process.getuid()}/gateway.a.lock`]: `{"pid":${gateway.pid}}` });
    expect(findInstall(undefined, env, onPath).app).toBe(served.app);
  },
);

test("uninstall restores the service's install and the one on PATH", async () => {
  const { onPath, served, env } = twoInstalls((app) => ({ [UNIT]: unitOf(app) }));
  await Promise.all([onPath.guard(["deploy"]), served.guard(["deploy"])]);
  await onPath.guard(["uninstall"], { env });
  expect([served, onPath].map(({ read }) => read("openclaw.mjs"))).toEqual(Array(2).fill(STOCK["openclaw.mjs"]));
});
