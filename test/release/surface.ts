// All that programs may rely on in a built package, one line each, found by using it.
import fs from "node:fs";
import path from "node:path";
import ts from "typescript";
import { writeFiles } from "../support/folders.ts";
import { LOOP } from "../support/replies.ts";
import { watchedInstall } from "../support/watched.ts";
import { CONFIG, reportOf, restore } from "./fixtures.ts";

/** Deep enough for the fields of a callback's argument. */
const MAX_DEPTH = 4;

const readJson = (...names) => JSON.parse(fs.readFileSync(path.join(...names), "utf8"));

function typesOf(file) {
  const program = ts.createProgram([file], { strict: true, types: [] });
  const checker = program.getTypeChecker();
  const source = program.getSourceFile(file);
  const isOwn = (symbol) => symbol.declarations?.[0]?.getSourceFile() === source;

  function walk(type, name, depth) {
    if (type.isUnion()) return type.types.flatMap((each) => walk(each, name, depth));
    if (type.isStringLiteral()) return [`${name} = ${type.value}`];
    const members = type
      .getProperties()
      .filter(isOwn)
      .map((symbol) => [`.${symbol.name}`, symbol]);
    const parameters = type
      .getCallSignatures()
      .flatMap((call) => call.parameters.map((symbol, i) => [`(${i})`, symbol]));
    const inner = depth < MAX_DEPTH ? [...members, ...parameters] : [];
    return [name, ...inner.flatMap(([step, symbol]) => walk(checker.getTypeOfSymbol(symbol), name + step, depth + 1))];
  }

  return checker.getExportsOfModule(checker.getSymbolAtLocation(source)).flatMap((alias) => {
    const symbol = checker.getAliasedSymbol(alias);
    const type = symbol.valueDeclaration ? checker.getTypeOfSymbol(symbol) : checker.getDeclaredTypeOfSymbol(symbol);
    return walk(type, `type ${alias.name}`, 1);
  });
}

function settingsIn(schema, name) {
  const choices = (schema.enum ?? []).map((choice) => `${name} = ${choice}`);
  const inner = Object.entries((schema.items ?? schema).properties ?? {});
  return [name, ...choices, ...inner.flatMap(([key, each]) => settingsIn(each, `${name}.${key}`))];
}

function fieldsOf(value, name) {
  if (Array.isArray(value)) return [name, ...value.flatMap((item) => fieldsOf(item, `${name}[]`))];
  const inner = typeof value === "object" ? Object.entries(value ?? {}) : [];
  return [name, ...inner.flatMap(([key, each]) => fieldsOf(each, `${name}.${key}`))];
}

async function commandsOf(install, program, name, words = []) {
  const { stdout } = await install.node([program, ...words, "--help"]);
  const [, options = "", commands = ""] = /^Options:\n(.*?)(?:\n\nCommands:\n(.*)|\n\n|$(?!\n))/ms.exec(stdout) ?? [];
  const title = ["command", name, ...words].join(" ");
  const flags = [...options.matchAll(/(?<=^ {2}(?:-\w, )?)--?[\w-]+/gm)].map(([flag]) => `${title} ${flag}`);
  const inner = (commands.split("\n\n")[0].match(/(?<=^ {2})\w+/gm) ?? []).filter((word) => word !== "help");
  const below = await Promise.all(inner.map((word) => commandsOf(install, program, name, [...words, word])));
  return [title, ...flags, ...below.flat()];
}

/** A variable counts if setting it changes what a command prints. */
async function variablesOf(install, bins) {
  const [elsewhere, config] = ["elsewhere", "config.json"].map((name) => path.join(install.root, name));
  writeFiles(install.root, { "config.json": "{}" });
  const status = [bins["llm-stream-guard"], "status", "--json"];
  const once = [bins["llm-stream-guard"], "watchdog", "--once"];
  const mark = (await (await install.start()).exec("echo $LLM_STREAM_GUARD_MARK")).trim();
  const probes = [
    ["OPENCLAW_APP_DIR", elsewhere, status, /"install": null/],
    ["OPENCLAW_STATE_DIR", elsewhere, status, /elsewhere/],
    ["OPENCLAW_HOME", elsewhere, status, /elsewhere/],
    ["OPENCLAW_CONFIG_PATH", config, status, /"unreachedModels": \[\]/],
    ["OPENCLAW_WORKSPACE_DIR", "/proc/elsewhere", once, /elsewhere/],
    ["OPENCLAW_ERROR_HANDLER", elsewhere, status, /elsewhere/],
    ["LLM_STREAM_GUARD", "observe", once, /mode: observe/],
    ["LLM_STREAM_GUARD_MARK", mark, once, /Program/],
    ["LLM_STREAM_GUARD_SPARE", "1", ["-e", SURVEY_BESIDE_SLEEP, ...once], /sleep, spared/, { MARK: mark }],
    ["SAFE_EXEC_MAX_BYTES", "300", [bins.safe_exec, "seq", "999"], /TRUNCATED/],
    ["SAFE_EXEC_TAIL_BYTES", "0", [bins.safe_exec, "seq", "9999"], /^(?!.*\n9999\n)/s],
    ["SAFE_READ_MAX_BYTES", "99999", [bins.safe_read, bins.safe_exec], /\n500\t/],
  ];
  const heeded = [];
  for (const [name, value, args, sign, env] of probes) {
    const runs = [env, { ...env, [name]: value }];
    const shown = [];
    for (const each of runs) shown.push(sign.test((await install.node(args, { env: each })).stdout));
    if (!shown[0] && shown[1]) heeded.push(`variable ${name}`);
  }
  return heeded;
}

const SURVEY_BESIDE_SLEEP = `
  const sleep = child_process.spawn("sleep", ["30"], { env: { ...process.env, LLM_STREAM_GUARD_MARK: process.env.MARK } });
  child_process.spawnSync(process.execPath, process.argv.slice(1), { stdio: "inherit" });
  sleep.kill();`;

async function jsonFieldsOf(install, cli) {
  const status = await install.status();
  const unguarded = await restore("0.1.0", { cli }).status();
  const said = { role: "assistant", model: "m", content: [{ type: "toolCall", name: "write", arguments: LOOP }] };
  const input = `${JSON.stringify({ type: "message", timestamp: "2026-01-01", message: said })}\n{`;
  const scan = JSON.parse((await install.guard(["scan", "--json"], { input })).stdout);
  const report = await reportOf(restore("0.1.0", { cli }));
  const outputs = [
    ["status", status],
    ["status", unguarded],
    ["scan", scan],
    ["report", report],
  ];
  return outputs.flatMap(([command, output]) => fieldsOf(output, `${command} --json `));
}

export async function surfaceOf(folder) {
  const manifest = readJson(folder, "package.json");
  const bins = Object.fromEntries(Object.entries(manifest.bin).map(([name, file]) => [name, path.join(folder, file)]));
  const cli = bins["llm-stream-guard"];
  const install = watchedInstall({ isGuarded: false, cli });
  // A route that no release reaches, so that `status` has one to list.
  const unreached = 'models: { "openai/gpt": { agentRuntime: { id: "copilot" } } }, model:';
  writeFiles(install.state, { "openclaw.json": CONFIG.replace("model:", unreached) });
  await install.guard(["deploy", "--plugin", "--skill"]);
  const variables = await variablesOf(install, bins);
  await install.watchdog();
  const commands = await Promise.all(Object.entries(bins).map(([name, file]) => commandsOf(install, file, name)));
  const lines = [
    ...Object.keys(manifest.exports).map((name) => `entry ${name}`),
    ...Object.keys(await import(path.join(folder, manifest.main))).map((name) => `export ${name}`),
    ...typesOf(path.join(folder, manifest.types)),
    ...settingsIn(readJson(folder, manifest.exports["./settings.schema.json"]), "settings"),
    ...commands.flat(),
    ...variables,
    ...(await jsonFieldsOf(install, cli)),
  ];
  return [...new Set(lines)].sort();
}
