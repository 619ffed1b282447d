// The spend layer on a real store, with a clock that the test sets.
import { randomUUID } from "node:crypto";
import { expect, onTestFinished, vi } from "vitest";
import { spendOf } from "../../src/layers/spend/amounts.ts";
import { createSpendLayer } from "../../src/layers/spend/layer.ts";
import { readSpend } from "../../src/layers/spend/summary.ts";
import { callerOf, originOfSession, withMessage } from "../../src/openclaw/caller.ts";
import { parseSettings } from "../../src/settings/parse.ts";
import { settingsFor } from "../../src/settings/schema.ts";
import { ABILITIES } from "../../src/transport/abilities.ts";
import { gentlest } from "../../src/util/mode.ts";
import { temporaryFolder } from "./folders.ts";

/** A thousand tokens of output cost a dollar. */
export const PRICE = { input: 100, output: 1000, cacheRead: 10, cacheWrite: 125 };
export const tokens = (counts) => ({ input: 0, output: 0, cacheRead: 0, cacheWrite: 0, ...counts });
export const costing = (usd) => tokens({ input: 10, output: usd * 1000 - 1 });

export const rowOf = (usd, fields = {}) => ({
  ...{ agent: "main", session: "agent:main:main", model: "acme/large", trigger: "person" },
  ...{ source: "", startedBy: "", job: "", busiestHour: 1, spend: spendOf(costing(usd), usd) },
  ...fields,
});

export function turnIn(session, { prompt = "Go on.", target, ...fields } = {}) {
  return {
    ...withMessage(originOfSession(callerOf(undefined, session)), prompt),
    id: randomUUID(),
    target: { url: new URL("http://127.0.0.1/"), provider: "acme", model: "large", price: PRICE, ...target },
    prompt,
    can: ABILITIES.agent,
    ...fields,
  };
}

export const person = (fields) => turnIn("agent:main:main", fields);
export const heartbeat = (fields) => turnIn("agent:main:main", { trigger: "heartbeat", ...fields });
export const job = (id = "j1", fields = {}) =>
  turnIn(`agent:main:cron:${id}:run:${randomUUID()}`, { prompt: `[cron:${id} digest] Write it.`, ...fields });
export const subagentOf = (parent) => turnIn(`agent:main:subagent:${randomUUID()}`, { parent: parent.caller.session });

export function useClock(time = "2026-03-10T12:00:00Z") {
  vi.useFakeTimers({ toFake: ["Date", "performance"], now: new Date(time) });
  onTestFinished(() => vi.useRealTimers());
  return { pass: (ms) => vi.advanceTimersByTime(ms), set: (to) => vi.setSystemTime(new Date(to)) };
}

/** One process of a gateway. Give the `state` of another to restart it, or to run beside it. */
export function meterWith(given = {}, { state = temporaryFolder(), timeZone = "UTC", config: more, app } = {}) {
  let settings;
  function set(changed) {
    const parsed = parseSettings(JSON.stringify(changed));
    if (parsed.problems.length > 0) throw new Error(parsed.problems[0].cause);
    settings = parsed.settings;
  }
  set(given);
  const config = { agents: { defaults: { userTimezone: timeZone } }, ...more };
  const events = [];
  const contextFor = (caller) => ({
    state,
    caller,
    settings: () => settingsFor(settings, caller.agent),
    config: () => config,
    mode: (own) => gentlest(settingsFor(settings, caller.agent).mode, own),
    audit: (event) => events.push(event),
  });
  const layer = createSpendLayer(
    { contextFor, fault: (_, error) => expect.soft(error).toBeUndefined() },
    { isGateway: true, app },
  );
  const upkeep = layer.start();
  onTestFinished(async () => {
    upkeep.stop();
    await upkeep.tick();
  });
  const context = contextFor({});

  /** Returns the guard's words if it refuses the request. */
  function ask(turn, usage = costing(1), attempt = {}) {
    const refusal = layer.beforeRequest(turn, [])?.ending;
    if (!refusal) layer.afterReply(turn, { outcome: "finished", usage, outputChars: 40, ...attempt });
    return refusal;
  }

  /** Stores what is counted, reads the pauses, and lets the events through. */
  async function settle(options) {
    await upkeep.tick(options);
    await new Promise(setImmediate);
  }

  return {
    ...{ state, context, layer, events, set, ask, settle },
    /** Asks until it is refused, and returns how many requests were sent. */
    run(turn, usage, most = 200) {
      let sent = 0;
      while (sent < most && !ask(turn, usage)) sent++;
      return sent;
    },
    spent: async (query) => settle().then(() => readSpend(context, query)),
    told: async (...outcomes) =>
      settle().then(() => events.filter(({ outcome }) => outcomes.length === 0 || outcomes.includes(outcome))),
  };
}
