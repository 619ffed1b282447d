// Turns on the routes that fetch doesn't see, healthy and looping.
import { CUT_NOTICE_START } from "../../src/turn/notice.ts";
import { LOOP, prose } from "../support/replies.ts";
import { diceFor, inFlight, range } from "./load.ts";
import { RECOVERED } from "./traffic.ts";

const TURNS = 400;
/** For each route: its order, and how many turns it has at once. Each of Claude's takes a process. */
const ROUTES = { "the stream function": ["socketTurn", 100], codex: ["harnessTurn", 100], claude: ["harnessTurn", 4] };

/** A scripted harness hangs at the end of so long a reply, and only an interrupt ends its turn. */
const LOOP_TEXT = LOOP.slice(0, 12_000);

function flawOf(replies, { text, isWell, hangUps, error }) {
  if (error || !isWell) return error ?? "it did not end well";
  if (hangUps && String(hangUps) !== String(replies.map((reply) => reply === LOOP_TEXT))) return "a wrong hang-up";
  if (replies.length === 1) return text !== replies[0] && "its text was changed";
  const ending = replies[1] === LOOP_TEXT ? "another model.]" : RECOVERED;
  return !(text.includes(CUT_NOTICE_START) && text.endsWith(ending)) && `it ends ${JSON.stringify(text.slice(-80))}`;
}

export async function routeTurns(gateway, seed, from) {
  const results = [];
  for (const [name, [order, atOnce]] of Object.entries(ROUTES)) {
    async function one(index) {
      const { upTo, pick } = diceFor(seed, index);
      const healthy = [prose(upTo(3000), upTo(1e9))];
      const scripts = { healthy, recovers: [LOOP_TEXT, RECOVERED], loops: [LOOP_TEXT, LOOP_TEXT] };
      const replies = scripts[pick({ healthy: 8, recovers: 1, loops: 1 })];
      const flaw = flawOf(replies, await gateway.order(order, { name, replies }));
      return { kind: `turns through ${name} arrive whole, or are cut and end well`, name: `turn ${index}`, flaw };
    }
    results.push(...(await inFlight(atOnce, range(from, from + TURNS), one)));
  }
  await gateway.order("endHarnesses");
  return results;
}
