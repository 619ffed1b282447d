import { type UnguardedGateway, unguardedGateways } from "../../src/openclaw/running.ts";
import type { GatewayRecord } from "../../src/store/gateway-starts.ts";
import { shellWord } from "../../src/util/printable.ts";
import { isNewer, VERSION } from "../../src/util/version.ts";
import { checkPatch } from "./patch.ts";
import type { Check, Deployment, Remark } from "./section.ts";
import { info, ok, problem, warning } from "./section.ts";

function checkGuarded(record: GatewayRecord, { settings, restartCommand }: Deployment): Remark[] {
  const { pid, runtime, mode, patches } = record;
  if (mode === "off" || settings.mode === "off") {
    const next =
      mode === "off" ? `Unset LLM_STREAM_GUARD, then run: ${restartCommand}` : 'Set mode to "on" in the settings.';
    return [problem(`PID ${pid} is running with the guard switched off`, next)];
  }
  const text = `PID ${pid} is guarded by ${runtime.version}, loaded by the ${runtime.loader}`;
  const older = problem(`${text}, which is older than ${VERSION}`, `Deploy, then run: ${restartCommand}`);
  return [
    isNewer(VERSION, runtime.version) ? older : ok(text),
    ...(mode === "observe"
      ? [warning("LLM_STREAM_GUARD in its environment makes it only observe", `Unset it, then run: ${restartCommand}`)]
      : []),
    ...Object.entries(patches).map(checkPatch),
  ];
}

export const checkGateway: Check = (deployment) => {
  const { state, install, gateways } = deployment;
  const guarded = gateways.map(({ pid }) => pid);
  const unguarded = unguardedGateways(state, guarded);
  function checkUnguarded({ pid, app }: UnguardedGateway): Remark {
    const text = `PID ${pid} is running without the guard`;
    if (!app || !install || app === install.app || deployment.plugin.isGuarding)
      return problem(text, `Once it is deployed, run: ${deployment.restartCommand}`);
    const next = `Run: llm-stream-guard deploy --app-dir ${shellWord(app)} && ${deployment.restartCommand}`;
    return problem(`${text}, from another install`, next);
  }
  const remarks = [...gateways.flatMap((record) => checkGuarded(record, deployment)), ...unguarded.map(checkUnguarded)];
  if (remarks.length === 0) remarks.push(info("not running"));
  const facts = [
    ...gateways.map(({ app: _, ...record }) => ({ ...record, guarded: true })),
    ...unguarded.map(({ pid }) => ({ pid, guarded: false })),
  ];
  return { name: "gateways", title: `Gateway of ${state}`, facts, remarks };
};
