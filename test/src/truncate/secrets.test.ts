// A secret reaches a cut's reader whole, where it can be redacted, or not at all.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createDisplay } from "../../../runtime/tools/safe-exec/display.ts";
import { read } from "../../../runtime/tools/safe-read/read.ts";
import { parseRequest } from "../../../runtime/tools/safe-read/request.ts";
import { capToolResult } from "../../../src/index.ts";
import { commandCap } from "../../../src/openclaw/results/rules.ts";
import { joinUntrusted } from "../../../src/openclaw/untrusted.ts";
import { defaultSettings } from "../../../src/settings/schema.ts";
import { createRelay } from "../../../src/truncate/relay.ts";
import { seq } from "../../support/commands.ts";
import { temporaryFolder } from "../../support/folders.ts";

/** Every secret is made of pieces that begin with Zq. */
const noise = (seed, length) =>
  createHash("sha512")
    .update(String(seed))
    .digest("hex")
    .replace(/.{4}/g, (four) => `Zq${four}`)
    .slice(0, length);
const key = (n) =>
  `-----BEGIN RSA PRIVATE KEY-----\n${Array.from({ length: 26 }, (_, i) => `${noise([n, i], 64)}\n`).join("")}${noise(n, 12)}\n-----END RSA PRIVATE KEY-----`;
const SECRETS = [
  [key, /-----BEGIN RSA PRIVATE KEY-----.+?-----END RSA PRIVATE KEY-----/gs],
  [(n) => `ghp_${noise(n, 36)}`, /ghp_\w{36}/g],
  [(n) => `"client_secret": "${noise(n, 12)} ${noise(-n, 12)}"`, /\\?"client_secret\\?": \\?"[^"]+"/g],
  [(n) => `DB_PASSWORD=${noise(n, 6)}!${noise(-n, 6)}`, /DB_PASSWORD=\S{13}/g],
  [(n) => `password:\n  ${noise(n, 12)}`, /password:(?:\s|\\n|\d+\t)+\w{12}/g],
  [(n) => `Authorization: Bearer ${noise(n, 40)}`, /Authorization: Bearer \w{40}/g],
  [(n) => `postgres://me:${noise(n, 6)}!${noise(-n, 6)}@db`, /postgres:\/\/me:\S{13}@/g],
  [
    (n) =>
      `Authorization: Digest username="me", realm="an error", nonce="${noise(n, 12)}", response="${noise(-n, 18)}"`,
    /Authorization: Digest username=.{30,40}\w{12}\\?", response=\\?"\w{18}/g,
  ],
  [(n) => `Authorization: Basic\n ${noise(n, 24)}`, /Authorization: Basic(?:\s|\\n|\d+\t)+\w{24}/g],
  [
    (n) => `Proxy-Authorization: Hawk id="me",\n\text="fatal error: ${noise(n, 6)}",\n mac="${noise(-n, 12)}"`,
    /Authorization: Hawk id=[^Z]{20,50}\w{6}[^Z]{8,24}\w{12}/g,
  ],
  [(n) => `--password\n${noise(n, 12)}`, /--password(?:\s|\\n|\d+\t)+\w{12}/g],
  [(n) => `token=\`${noise(n, 6)} ${noise(-n, 6)}\``, /token=`\w{6} \w{6}`/g],
  [(n) => `https://x/cb?a=(1)&code=${noise(n, 6)}!${noise(-n, 6)}`, /&code=\S{13}/g],
  [(n) => `discord bot is ${noise(n, 24)}.${noise(n, 6)}.${noise(-n, 27)}`, /discord bot is [\w.]{59}/g],
];
const leakIn = (text) =>
  /.{0,40}Zq.{0,40}/s.exec(SECRETS.reduce((rest, [, whole]) => rest.replace(whole, ""), text))?.[0];

const outputOf = (kinds) =>
  fc
    .tuple(fc.constantFrom(...kinds), fc.constantFrom("\n", " "), fc.nat(3000), fc.nat(3000))
    .map(([[make], between, before, after]) => {
      const secrets = Array.from({ length: make === key ? 20 : 1000 }, (_, n) => make(n + 1));
      return ["an error ".repeat(400).slice(0, before), ...secrets, "so ".repeat(1000).slice(0, after)].join(between);
    });
const check = (cut, kinds = SECRETS) =>
  fc.assert(
    fc.property(outputOf(kinds), fc.integer({ min: 50, max: 9000 }), (text, chunk) => {
      const seen = cut(text, chunk);
      expect(seen.length).toBeLessThan(text.length);
      expect(leakIn(seen)).toBeUndefined();
    }),
    { seed: 1, numRuns: 50 },
  );

function inChunks(text, size, push) {
  for (let start = 0; start < text.length; start += size) push(Buffer.from(text.slice(start, start + size)));
}

test("in a command's output, however it arrives", () =>
  check((text, size) => {
    let seen = "";
    const deliver = (output) => (seen += output);
    const cap = commandCap("make", defaultSettings().caps);
    const relay = createRelay({
      ...cap,
      tailShare: 0.25,
      join: joinUntrusted,
      foregroundMs: 1e6,
      keep: () => ({}),
      deliver,
    });
    inChunks(text, size, (chunk) => relay.hold(chunk) || deliver(chunk));
    relay.end();
    return seen;
  }));

test("in safe_exec's", () =>
  check((text, size) => {
    let seen = "";
    const log = { write() {}, seal: () => ({}), close() {}, discard() {} };
    const limits = { maxBytes: 8192, tailBytes: 2048, isDefault: true };
    const display = createDisplay(limits, () => log, { out: (data) => (seen += data) });
    inChunks(text, size, display.push);
    display.end([]);
    return seen;
  }));

test("in a string of a JSON document", () =>
  check((text) => capToolResult({ tool: "exec", text: JSON.stringify({ text }) }).text));

test("in a key that is a list of its lines", () =>
  check(
    (text) => capToolResult({ tool: "exec", text: JSON.stringify(text.split("\n"), null, 1) }).text,
    SECRETS.slice(0, 1),
  ));

test("in a page of safe_read", () => {
  const file = path.join(temporaryFolder(), "file");
  check((text) => {
    fs.writeFileSync(file, text);
    return read(parseRequest([file], {}), "safe_read")[0].text;
  });
});

test("a line that only names a key costs the head nothing", () => {
  const text = `grep "-----BEGIN PRIVATE KEY-----"\n${seq(1, 9000)}`;
  expect(capToolResult({ tool: "exec", text }).text).toContain(seq(1, 149));
});
