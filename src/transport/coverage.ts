// What each layer does on each route, as follows from its transport's abilities. `status` and docs/routes.md show it.
import type { RouteName } from "../openclaw/routes.ts";
import type { Abilities } from "../turn/turn.ts";
import { ABILITIES } from "./abilities.ts";

/** `patches` are those that a route's replies pass, one of which must work. Without `can`, no transport carries them. */
export const ROUTES: Record<RouteName, { title: string; patches: string[]; can?: Abilities }> = {
  http: { title: "HTTP", patches: ["fetch", "undici"], can: ABILITIES.fetch },
  websocket: { title: "WebSocket", patches: ["agent"], can: ABILITIES.agent },
  bedrock: { title: "Bedrock", patches: ["agent"], can: ABILITIES.agent },
  codex: { title: "Codex", patches: ["harness"], can: ABILITIES.codex },
  "claude-cli": { title: "Claude CLI", patches: ["harness"], can: ABILITIES.claude },
  "claude-print": { title: "Claude CLI, on a release that can't interrupt it", patches: ["harness"] },
  other: { title: "Other CLI back ends", patches: [] },
};

/** What each layer does on a route, in words. A layer that doesn't reach the route has none. */
export function coverageOf(
  route: RouteName,
): Record<"breaker" | "stuck" | "caps" | "spend" | "watchdog", string | undefined> {
  const { patches, can } = ROUTES[route];
  const isPatched = patches.length > 0;
  return {
    breaker: can && (can.seeCallArguments ? "Text, reasoning, calls" : "Text, reasoning"),
    stuck: can && (can.maxHoldMs > 0 ? "Note, slow, end" : "Note, end"),
    caps: isPatched ? (can?.editRequest ? "All caps" : "The program's own limit") : undefined,
    // A program that sends its own requests may have begun the next one by the time that it is stopped.
    spend: can && (can.editRequest ? "Meter, limits" : "Meter, limits one request late"),
    watchdog: isPatched ? "Yes" : undefined,
  };
}
