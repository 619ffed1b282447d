import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { entryFor } from "../../../src/events/audit.ts";
import { liveGatewayVariables } from "../../../src/openclaw/variables.ts";
import { redactFields } from "../../../src/redact/names.ts";
import { redact, redactedStart } from "../../../src/redact/redact.ts";
import { temporaryFolder } from "../../support/folders.ts";

const SEEDED = { seed: 1, numRuns: 300 };

const LEAKS = [
  "API_KEY=opensesame; run",
  "PGPASSWORD='an opensesame' psql",
  "run --token opensesame",
  "run --api-key=opensesame",
  'curl -H "Authorization: Basic opensesame" x',
  "curl -H 'X-Api-Key: opensesame' x",
  'curl -d {"password": "opensesame"} x',
  "curl -u me:opensesame x",
  "curl https://x/?a=1&access_token=opensesame",
  "psql postgres://me:opensesame@db/x",
  "psql postgres://me:a/b#c@opensesame@db/x",
  "git clone https://opensesame@host/x",
  "redis://:opensesame@cache",
  '{"url":"https:\\/\\/me:opensesame@host"}',
  "migrate me:opensesame@tcp(db)/x",
  "mysql -popensesame",
  "openclaw config set channels.telegram.botToken opensesame",
  "aws configure set aws_secret_access_key opensesame",
  "curl 'https://x/c?sv=1&sig=opensesame%3D'",
  "echo sk-ant-opensesame",
  "echo 123456:AAH9opensesame4kQ2mZ7xW1pL8vB3nC",
  "echo -----BEGIN RSA PRIVATE KEY----- opensesame",
  "password: an opensesame",
  "db:\n  password: |\n    an\n    opensesame",
  "secret = an opensesame",
  "connect(user='me', password = 'an opensesame')",
  "os.environ['DB_PASSWORD']='opensesame'",
  "DB_PASSWORD_PROD=a;opensesame run",
  "STRIPE_KEY=opensesame run",
  "Server=db;Uid=me;Pwd=opensesame;",
  "{ 'password' => 'opensesame' }",
  '{"credentials": {"a": ["}", "opensesame"]}}',
  '{"password": "a\\"opensesame"}',
  '[{"name": "X-Api-Key", "value": "opensesame"}]',
  '["login", "--password", "opensesame"]',
  "<password>an opensesame</password>",
  'Authorization: Digest username="me",\r\n  response="opensesame"',
  "Cookie: a=1; b=opensesame",
  "curl -su me:opensesame x",
  "sshpass -p opensesame ssh -p 22 host",
  "redis-cli -h cache -a opensesame",
  "docker login -u me -p opensesame",
  "./sync -u me -p opensesame",
  "./sync -p Big-opensesame-88",
  "curl https://x/?key=Big1opensesame",
  "psql -c \"ALTER USER me WITH PASSWORD 'opensesame'\"",
  "curl https://chat.invalid/bot123456789:opensesame-opensesame/send",
  "curl https://chat.invalid/services/T01/B02/x7Kq2opensesame9Zp4Lm8Rt",
  "echo wJa1rXUtnF/K7MdENG/opensesame/bPx4RfiCY9z",
];

const ESCAPES = {
  plain: (text) => text,
  JSON: (text) => JSON.stringify(text),
  "JSON twice": (text) => JSON.stringify(JSON.stringify(text)),
  "ASCII JSON": (text) =>
    JSON.stringify(text).replace(/[^ -~]|[&<>]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
  URL: encodeURIComponent,
  "JSON in a URL": (text) => encodeURIComponent(JSON.stringify(text)),
};

describe.each(Object.entries(ESCAPES))("written as %s", (_, write) => {
  test("a secret is known by its name or its shape", () => {
    expect(LEAKS.filter((line) => redact(write(line), {}).includes("opensesame"))).toEqual([]);
  });

  test("a secret variable's value is hidden wherever it stands", () => {
    const middle = fc.string({ unit: fc.constantFrom(..."ab1 \"'\\/%&+$#é€😀") });
    fc.assert(
      fc.property(middle, (odd) => {
        const value = `Zq1${odd}Zq2`;
        expect(redact(write(`login dana ${value} now`), { CRM_PASSWORD: value })).toMatch(/^[^Z]*dana[^Z]*now[^Z]*$/);
      }),
      SEEDED,
    );
  });
});

test.each([
  "mkdir -p build/out && cp -a src Release2024 && ls -a /tmp",
  "git push -u origin main; git commit -a -m 'fix token refresh' --author dana",
  "git show 2c6c6eb1f141c35d12d0156a0ff188868791abcd",
  "ssh -p 2222 host sort -u names.txt",
  "docker run -u 1000:1000 -p 8080:80 --user root nginx:1.25@sha256:ab12",
  "journalctl -u nginx -p warning",
  "find . -path ./a -prune -o -print",
  "grep -rn password src/auth/token.ts",
  "docker login --password-stdin registry.invalid",
  "run --max-tokens 100 --tokenizer gpt2 --keyword cats --token-file /run/t --no-auth serve",
  "run monkey=1 bypass=yes passengers=3 sort_key=date auth=false PWD=/home/me",
  'curl -H "Authorization: Bearer $TOKEN" --token $API_TOKEN',
  '{"key":"Enter","sessionKey":"agent:main:Ops2","code":"ENOENT","max_tokens":4096}',
  "python3 /home/me/report-2026/build_index.py --jobs 4 https://npm.example/@scope/x git@host:me/x",
  "curl http://localhost:3000/@me ssh://git@host/x",
  "cat /nix/store/b6gvzjyb2pg0kjfwrjmg1vfhh54ad73z-node/bin 123e4567-e89b-42d3-a456-426614174000.jsonl",
  "run Qwen2.5-Coder-32B-Instruct-Q4_K_M getUserAccountSettingsByIdHandler npm_config_registry",
  "Unexpected token '<' in the session: try again",
])("`%s` stays readable", (line) => {
  expect(redact(line, { PWD: "/home/me", SSH_AUTH_SOCK: "/run/t", GIT_AUTHOR_NAME: "origin" })).toBe(line);
});

test("only the secret goes, and redacting twice changes nothing", () => {
  const line = `PGPASSWORD=abc psql -h db && curl -H 'X-Api-Key: abc' -d '{"token":"abc","n":1}' 'https://x/?auth=abc&n=1'`;
  expect(redact(line, {})).toBe(line.replaceAll("abc", "[redacted]"));
  for (const once of LEAKS.map((leak) => redact(leak, {}))) expect(redact(once, {})).toBe(once);
});

test("a password inside a variable's URL is a known value", () => {
  expect(redact("login opensesame", { DATABASE_URL: "postgres://me:opensesame@db/x" })).toBe("login [redacted]");
});

test("a shortened quotation holds no part of a secret, however much was hidden before it", () => {
  const value = "ZqZqZqZqZqZqZqZq";
  fc.assert(
    fc.property(fc.nat(120), fc.nat(9000), (shown, hidden) => {
      const text = `token=${"a".repeat(hidden)} ${"x ".repeat(shown).slice(0, shown)}${value} end`;
      expect(redactedStart(text, 100, { A_SECRET: value })).not.toContain("Z");
    }),
    SEEDED,
  );
});

test.each([
  { user: "dana", password: "opensesame" },
  { user: "dana", a: [{ b: { env: { PGPASSWORD: "opensesame" } } }] },
  { user: "dana", credentials: { anything: ["opensesame"] } },
  { user: "dana", headers: [["X-Api-Key", "opensesame"]] },
  { user: "dana", headers: [{ value: "opensesame", name: "Authorization" }] },
  { user: "dana", selector: "#password", text: "opensesame" },
  { body: JSON.stringify({ user: "dana", inner: JSON.stringify({ clientSecret: "opensesame" }) }) },
])("the arguments %j lose their secret, and nothing else", (args) => {
  expect(JSON.stringify(redactFields(args))).toMatch(/^(?!.*opensesame).*dana/);
});

test("arguments that only mention a secret stay", () => {
  const args = { path: "src/auth.ts", text: "hello", files: ["token.ts", "b.ts"], key: "Enter", max_tokens: 5 };
  expect(redactFields(args)).toEqual(args);
});

test("an audit entry loses the values of .env and of openclaw.json's env, and keeps its paths", () => {
  const state = temporaryFolder();
  const lines = [
    "\ufeffA_TOKEN=first-one",
    "# note",
    'export B_SECRET = "second # one" # note',
    "C_PASSWORD: 'third-one'",
  ];
  fs.writeFileSync(path.join(state, ".env"), [...lines, "LOG_LEVEL=verbose"].join("\r\n"));
  fs.writeFileSync(path.join(state, "openclaw.json"), "{ env: { vars: { D_API_KEY: 'fourth-one' } } }");
  const event = { event: "cap", command: "run first-one second # one third-one fourth-one verbose", log: "/first-one" };
  expect(entryFor(event, {}, liveGatewayVariables(state))).toMatchObject({
    command: `run ${"[redacted] ".repeat(4)}verbose`,
    log: "/first-one",
  });
});
