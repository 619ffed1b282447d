import type { PatchReport, Wiring } from "../../src/store/gateway-starts.ts";
import { count } from "../../src/util/printable.ts";
import type { Remark } from "./section.ts";
import { info, ok, problem } from "./section.ts";

const UPDATE =
  "This OpenClaw may have moved it. In your clone of the guard, run: " +
  'git pull && npm ci && npm install -g --ignore-scripts "./$(npm pack --silent)" && llm-stream-guard deploy';

const ON: Record<Wiring, string> = { pipes: "on pipes", terminal: "on a terminal" };

/** An installed patch counts as working only once traffic has passed it, since a new release may bypass it. */
function checkInstalled(label: string, { layer, seen, inHand }: PatchReport): Remark {
  const passed = seen > 0 ? `, ${count(seen, layer === "breaker" ? "stream" : "command")} seen` : "";
  const ways = Object.keys(inHand ?? {}) as Wiring[];
  const proven = ways.filter((way) => inHand?.[way]);
  if (inHand ? proven.length === 0 : seen === 0) return info(`${label}: in place${passed}, not yet seen at work`);
  const where = proven.map((way) => ` ${ON[way]}`).join(" and");
  const doubts = ways.filter((way) => !proven.includes(way)).map((way) => `; not yet seen at work ${ON[way]}`);
  return ok(`${label}: holds${where}${passed}${doubts.join("")}`);
}

export function checkPatch([name, report]: [string, PatchReport]): Remark {
  const { layer, state, cause } = report;
  const label = `${layer} through ${name}`;
  if (state === "held") return checkInstalled(label, report);
  if (state !== "failed")
    return info(`${label}: ${state === "absent" ? "not in this release" : "waiting for its first use"}`);
  // These patches also set the variable by which the watchdog recognises the agent's commands.
  const layers = layer === "caps" ? "caps and watchdog layers no longer hold" : `${layer} layer no longer holds`;
  return problem(`the ${layers} through ${name}: ${cause}`, UPDATE);
}
