// Who is refused the page. test/gateway/topics/page.ts has those who are let in.
import { once } from "node:events";
import http from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { servePage } from "../../../runtime/plugin/page.ts";
import { temporaryFolder, writeFiles } from "../../support/folders.ts";

test.each([
  ["an operator who may not read", "() => ({ client: { connect: { scopes: ['operator.pairing'] } } })", 403, []],
  ["a request with no scopes", "() => undefined", 403, []],
  ["anyone, on a release that can't tell", "undefined", 500, ["the page"]],
])("%s is refused", async (_, getter, status, expectedFaults) => {
  const app = temporaryFolder();
  writeFiles(app, {
    "package.json": JSON.stringify({ name: "openclaw", exports: { "./plugin-sdk/plugin-runtime": "./sdk.mjs" } }),
    "sdk.mjs": `export const getPluginRuntimeGatewayRequestScope = ${getter};`,
  });
  const faults = [];
  const guard = { app, fault: (part) => faults.push(part) };
  const server = http.createServer((request, response) => servePage(guard, request, response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  expect([(await fetch(`http://127.0.0.1:${server.address().port}/`)).status, faults]).toEqual([
    status,
    expectedFaults,
  ]);
});
