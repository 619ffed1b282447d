// The first line of `status`.
import type { RouteCoverage } from "../../src/coverage/coverage.ts";
import { gentlest } from "../../src/util/mode.ts";
import { VERSION } from "../../src/util/version.ts";
import { isSwitchedOff } from "./additions.ts";
import type { Deployment, Section } from "./section.ts";

export function verdictOf(sections: Section[], deployment: Deployment): string {
  const { settings, gateways, plugin, install } = deployment;
  const section = (name: string): Section | undefined => sections.find((each) => each.name === name);
  const hasProblem = (name: string): boolean =>
    section(name)?.remarks.some(({ level }) => level === "problem") ?? false;
  const running: { guarded: boolean }[] = section("gateways")?.facts;
  const mode = gentlest(settings.mode, ...gateways.map((gateway) => gateway.mode));

  if (isSwitchedOff(deployment) || mode === "off") return "The gateway is not guarded: the guard is switched off.";
  if (running.some(({ guarded }) => !guarded)) return "The gateway is not guarded: it is running without the guard.";
  if (running.length === 0) {
    if (plugin.isGuarding || (install && !hasProblem("install")))
      return `The gateway is not running. When it starts, LLM Stream Guard ${VERSION} will ${mode === "on" ? "guard" : "only observe"} it.`;
    return "The gateway is not running, and the guard is not deployed as it should be.";
  }
  if (mode === "observe") return "The gateway is not guarded: the guard only observes.";

  const routes: RouteCoverage[] = section("routes")?.facts;
  const isPartial =
    hasProblem("watchdog") ||
    gateways.some(({ patches }) => Object.values(patches).some(({ state }) => state === "failed")) ||
    routes.some(({ layers }) => Object.values(layers).includes("unreached")) ||
    Object.values(settings).some((layer) => typeof layer === "object" && "mode" in layer && layer.mode !== "on");
  return `The gateway is ${isPartial ? "partly " : ""}guarded by LLM Stream Guard ${gateways[0]?.runtime.version}.`;
}
