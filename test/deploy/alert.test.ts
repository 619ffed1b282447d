import { expect, test } from "vitest";
import { writeFiles } from "../support/folders.ts";
import { newInstall } from "../support/install.ts";
import { spin, until, watchedInstall } from "../support/watched.ts";

const withAlert = (alert) => newInstall({ stateFiles: { "llm-stream-guard.json": JSON.stringify({ alert }) } });
const warningsOf = async (install) => (await install.status()).warnings.map(({ text }) => text).join("\n");

test.each([
  ["text", /^got LLM Stream Guard, event \w{8}: This is a test of the alerts\.$/m],
  ["json", /^got \{"version":1,"id":"\w{8}",.*"event":"test"\}$/m],
])("alert test sends %s, and shows what the command prints", async (format, printed) => {
  const install = withAlert({ command: ["/bin/echo", "got"], format });
  expect(await install.guard(["alert", "test"])).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(printed) });
  expect(install.events()).toEqual([]);
});

test.each([
  [["/bin/sh", "-c", "exit 3"], "/bin/sh ended with status 3"],
  [["/no/such program"], "/no/such program could not be started"],
])("%j fails the test, and status says so until the command is changed", async (command, failure) => {
  const install = withAlert({ command });
  expect(await install.guard(["alert", "test"])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(failure),
  });
  expect(await warningsOf(install)).toContain(failure);
  writeFiles(install.state, { "llm-stream-guard.json": '{ alert: { command: ["/bin/true"] } }' });
  expect(await warningsOf(install)).not.toContain("failed");
});

test("with no command it says where to put one", async () => {
  expect(await withAlert({}).guard(["alert", "test"])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/no alert command.*llm-stream-guard\.json/s),
  });
});

test.runIf(process.platform === "linux")(
  "a kill is sent as a sentence, and a failure to send it is recorded",
  async () => {
    const alert = { command: ["/bin/sh", "-c", 'echo "$0" >"$HOME/sent"; exit 4'], format: "text" };
    const install = watchedInstall({ settings: { alert } });
    await (await install.start()).exec(spin());
    await until(() => install.events("fault").length > 0);
    expect(install.read(`${install.home}/sent`)).toMatch(/^LLM Stream Guard, event \w{8}: Killed bash .* spun .*\.\n$/);
    expect(await warningsOf(install)).toMatch(/the last alert.*ended with status 4/);
  },
);
