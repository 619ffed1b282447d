// What each transport can do. The layers, coverage.ts and the suite in test/behaviour all go by this.
import type { Abilities } from "../turn/turn.ts";

export const ABILITIES = {
  /** The gateway's timers are already running, and the shortest usual one takes a model for dead after 30 s. */
  fetch: { editRequest: true, maxHoldMs: 20_000, seeCallArguments: true, reportFailure: false },
  /** The gateway's timers start only after the guard has called its stream function. */
  agent: { editRequest: true, maxHoldMs: Number.POSITIVE_INFINITY, seeCallArguments: true, reportFailure: true },
  /** Codex and the Claude CLI send their own requests. */
  codex: { editRequest: false, maxHoldMs: 0, seeCallArguments: false, reportFailure: true },
  claude: { editRequest: false, maxHoldMs: 0, seeCallArguments: true, reportFailure: true },
} satisfies Record<string, Abilities>;

export type TransportName = keyof typeof ABILITIES;
