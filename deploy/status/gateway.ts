import { unguardedGateways } from "../../src/openclaw/running.ts";
import { count } from "../../src/printable.ts";
import type { GatewayRecord } from "../../src/store/gateways.ts";
import type { PatchReport } from "../../src/store/runs.ts";
import { isNewer, VERSION } from "../../src/version.ts";
import type { Check, Deployment, Remark } from "./section.ts";
import { info, ok, problem, warning } from "./section.ts";

const UPDATE =
  "This OpenClaw may have moved it. Update the guard: npm install -g llm-stream-guard && llm-stream-guard deploy";

function checkPatch([name, { layer, state, cause, seen }]: [string, PatchReport]): Remark {
  const label = `${layer} through ${name}`;
  if (state === "failed") {
    // The watchdog knows the agent's commands by the marks that these patches give them.
    const layers = layer === "caps" ? "caps and watchdog layers no longer hold" : `${layer} layer no longer holds`;
    return problem(`the ${layers} through ${name}: ${cause}`, UPDATE);
  }
  if (state !== "held")
    return info(`${label}: ${state === "absent" ? "not in this release" : "waiting for its first use"}`);
  const noun = { breaker: "stream", caps: "command" }[layer];
  return ok(`${label}: holds${noun ? `, ${count(seen, noun)} seen` : ""}`);
}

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
    ...(mode === "observe" ? [warning("LLM_STREAM_GUARD in its environment makes it only observe")] : []),
    ...Object.entries(patches).map(checkPatch),
  ];
}

export const checkGateway: Check = (deployment) => {
  const { state, install, gateways } = deployment;
  const guarded = gateways.map(({ pid }) => pid);
  const unguarded = unguardedGateways(state, install?.app, guarded);
  const next = `Once it is deployed, run: ${deployment.restartCommand}`;
  const remarks = [
    ...gateways.flatMap((record) => checkGuarded(record, deployment)),
    ...unguarded.map((pid) => problem(`PID ${pid} is running without the guard`, next)),
  ];
  if (remarks.length === 0) remarks.push(info("not running"));
  const facts = [
    ...gateways.map(({ app: _, ...record }) => ({ ...record, guarded: true })),
    ...unguarded.map((pid) => ({ pid, guarded: false })),
  ];
  return { name: "gateways", title: `Gateway of ${state}`, facts, remarks };
};
