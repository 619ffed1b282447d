import { count } from "../../src/printable.ts";
import type { GatewayRecord, PatchReport } from "../../src/store/gateways.ts";
import { isNewer, VERSION } from "../../src/version.ts";
import { unguardedGateways } from "./running.ts";
import type { Check, Deployment, Remark } from "./section.ts";

const UPDATE =
  "This OpenClaw may have moved it. Update the guard: npm install -g llm-stream-guard && llm-stream-guard deploy";

function checkPatch([name, { layer, state, cause, seen }]: [string, PatchReport]): Remark {
  const label = `${layer} through ${name}`;
  if (state === "failed") {
    // The watchdog knows the agent's commands by the marks that these patches give them.
    const layers = layer === "caps" ? "caps and watchdog layers no longer hold" : `${layer} layer no longer holds`;
    return { level: "problem", text: `the ${layers} through ${name}: ${cause}`, next: UPDATE };
  }
  if (state !== "held")
    return {
      level: "info",
      text: `${label}: ${state === "absent" ? "not in this release" : "waiting for its first use"}`,
    };
  const noun = { breaker: "stream", caps: "command" }[layer];
  return { level: "ok", text: `${label}: holds${noun ? `, ${count(seen, noun)} seen` : ""}` };
}

function checkGuarded({ pid, runtime, mode, patches }: GatewayRecord, deployment: Deployment): Remark[] {
  if (mode === "off" || deployment.settings.mode === "off") {
    const next =
      mode === "off"
        ? `Unset LLM_STREAM_GUARD, then run: ${deployment.restartCommand}`
        : 'Set mode to "on" in the settings.';
    return [{ level: "problem", text: `PID ${pid} is running with the guard switched off`, next }];
  }
  const text = `PID ${pid} is guarded by ${runtime.version}, loaded by the ${runtime.loader}`;
  return [
    isNewer(VERSION, runtime.version)
      ? {
          level: "problem",
          text: `${text}, which is older than ${VERSION}`,
          next: `Deploy, then run: ${deployment.restartCommand}`,
        }
      : { level: "ok", text },
    ...(mode === "observe"
      ? [{ level: "warning", text: "LLM_STREAM_GUARD in its environment makes it only observe" } as const]
      : []),
    ...Object.entries(patches).map(checkPatch),
  ];
}

export const checkGateway: Check = (deployment) => {
  const { state, install, gateways } = deployment;
  const unguarded = unguardedGateways(
    state,
    install?.app,
    gateways.map(({ pid }) => pid),
  );
  const remarks: Remark[] = [
    ...gateways.flatMap((record) => checkGuarded(record, deployment)),
    ...unguarded.map(
      (pid): Remark => ({
        level: "problem",
        text: `PID ${pid} is running without the guard`,
        next: `Once it is deployed, run: ${deployment.restartCommand}`,
      }),
    ),
  ];
  return {
    name: "gateways",
    title: `Gateway of ${state}`,
    facts: [
      ...gateways.map(({ pid, startedAt, runtime, mode, patches }) => ({
        pid,
        guarded: true,
        startedAt,
        runtime,
        mode,
        patches,
      })),
      ...unguarded.map((pid) => ({ pid, guarded: false })),
    ],
    remarks: remarks.length > 0 ? remarks : [{ level: "info", text: "not running" }],
  };
};
