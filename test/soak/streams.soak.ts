// Many streams at once, healthy and looping, over a network and to a caller that both misbehave.
import { LOOP, prose } from "../support/replies.ts";
import { check, checkEach } from "./checks.ts";
import { checkGrowth, settledVitals } from "./growth.ts";
import { diceFor, inFlight, range } from "./load.ts";
import { routeTurns } from "./routes.ts";
import { CALM, deployStandIn } from "./stand-in.ts";
import * as traffic from "./traffic.ts";

const STREAMS = 10_000;
const AT_ONCE = 200;
/** Compiled code and undici's pool of clients vary by up to 1 MB. One stream in thirty, kept, would exceed this. */
const MOST_GROWTH_BYTES = 1_500_000;
/** A dropped response is kept for half a minute, so only the first streams are dropped. */
const DROPPED_AMONG = 1000;

const LOOP_TEXT = LOOP.slice(0, 12_000);
const LOOPS = {
  text: [{ text: LOOP_TEXT }],
  thinking: [{ thinking: LOOP_TEXT }],
  call: [{ text: "Writing it." }, { tool: traffic.LOOPING_TOOL, args: { content: LOOP } }],
};
const loops = new Map();

/** A loop without its end: the provider then hangs, and only a cut ends the stream. */
function loopBytes(dialect, channel) {
  const key = `${dialect} ${channel}`;
  if (!loops.has(key)) {
    const whole = traffic.bytesOf(dialect, LOOPS[channel]);
    loops.set(key, whole.length > 200_000 ? whole.subarray(0, whole.length / 2) : whole);
  }
  return loops.get(key);
}

function healthyBytes(dialect, { upTo, pick }) {
  // A few are long enough to be judged many times.
  const words = () => prose(upTo(Number(pick({ 300: 49, 6000: 1 }))), upTo(1e9));
  const call = () => ({ tool: "exec", args: { command: words() } });
  const opening = { text: () => [], thinking: () => [{ thinking: words() }] }[pick({ text: 2, thinking: 1 })]();
  const calls = range(0, Number(pick({ 0: 3, 1: 2, 2: 1 }))).map(call);
  return traffic.bytesOf(dialect, [...opening, { text: words() }, ...calls]);
}

function pieces(bytes, { upTo, pick }) {
  const most = Math.max(bytes.length / upTo(12), 64);
  const stall = upTo(10) === 1 && { at: upTo(bytes.length), ms: upTo(1500) };
  return traffic.inPieces(bytes, () => upTo(pick({ tiny: 1, any: 3 }) === "tiny" ? 4 : Math.min(most, 32_768)), stall);
}

const quitOf = (bytes, { upTo, pick }) => ({
  by: pick({ cancel: 1, abort: 1 }),
  afterBytes: upTo(bytes),
  afterMs: upTo(2000),
});

function loopAnswers(dialect, dice) {
  const loop = () => {
    const bytes = loopBytes(dialect, dice.pick({ text: 3, thinking: 2, call: 1 }));
    return { frames: pieces(bytes, dice), hangs: true };
  };
  const second = dice.pick({ healthy: 5, loops: 1, refused: 1, reset: 1 });
  const answer = traffic.bytesOf(dialect, [{ text: `${traffic.RECOVERED} is the answer.` }]);
  const retry = {
    healthy: () => ({ frames: pieces(answer, dice) }),
    loops: loop,
    refused: () => ({ status: 503 }),
    reset: () => ({ frames: pieces(answer.subarray(0, dice.upTo(answer.length / 2)), dice), resets: true }),
  }[second]();
  return { answers: [loop(), retry], recovers: second === "healthy" };
}

/** Each makes one stream with `play`, and returns its flaw. */
const KINDS = {
  "healthy streams arrive byte for byte": async (play, dialect, dice) => {
    const bytes = healthyBytes(dialect, dice);
    const result = await play({ answers: [{ frames: pieces(bytes, dice) }] });
    const isAskedOnce = result.requests.length === 1 && result.requests[0].raw === result.body;
    return traffic.flawOfWhole(result, bytes) || (!isAskedOnce && "the request was changed or repeated");
  },
  "loops are cut, and end as their dialect does": async (play, dialect, dice) => {
    const { answers, recovers } = loopAnswers(dialect, dice);
    const result = await play({ answers });
    return traffic.flawOfCut(result, { recovers }) || traffic.flawOfHangUp(result);
  },
  "streams that are reset give their start, and then an error": async (play, dialect, dice) => {
    const whole = healthyBytes(dialect, dice);
    const bytes = whole.subarray(0, dice.upTo(whole.length));
    const result = await play({ answers: [{ frames: pieces(bytes, dice), resets: true }] });
    const isNative = /^TypeError: (terminated|fetch failed)/.test(result.error);
    return traffic.flawOfPart(result, bytes) || (!isNative && `it ended with ${result.error ?? "no error"}`);
  },
  "streams that are cancelled or aborted hang up on the provider": async (play, dialect, dice) => {
    const bytes = dice.upTo(5) > 1 && healthyBytes(dialect, dice);
    const answers = bytes ? [{ frames: pieces(bytes, dice), hangs: true }] : loopAnswers(dialect, dice).answers;
    const result = await play({ answers, quit: quitOf(bytes ? bytes.length : 100_000, dice) });
    const isOwnError = !result.error || (result.hasQuit && result.error.startsWith("AbortError"));
    return (
      (!isOwnError && result.error) || (bytes && traffic.flawOfPart(result, bytes)) || traffic.flawOfHangUp(result)
    );
  },
  "responses are dropped unread": async (play, dialect, dice) => {
    const answers = [{ frames: pieces(healthyBytes(dialect, dice), dice), hangs: true }];
    return (await play({ answers, quit: { by: "dropping" } })).error;
  },
};
const [HEALTHY, LOOPING, RESET, CANCELLED, DROPPED] = Object.keys(KINDS);

export default async function soak(seed) {
  const standIn = await deployStandIn({ watchdog: { redline: CALM } });
  const gateway = await standIn.start();
  const { stream, stop } = await traffic.startTraffic();
  let failures = 0;

  async function one(index) {
    // What hangs once may hang every time, and the soak must still end.
    if (failures >= AT_ONCE) return {};
    const dice = diceFor(seed, index);
    const dialect = traffic.DIALECTS[index % traffic.DIALECTS.length];
    const dropped = index < DROPPED_AMONG ? 3 : 0;
    const kind = dice.pick({ [HEALTHY]: 70, [LOOPING]: 10, [RESET]: 10, [CANCELLED]: 10, [DROPPED]: dropped });
    const caller = { viaUndici: dice.upTo(2) === 1, pauseMs: dice.upTo(10) === 1 ? dice.upTo(500) : 0 };
    const flaw = await KINDS[kind]((how) => stream(gateway, { dialect, ...caller, ...how }), dialect, dice);
    if (flaw) failures++;
    return { kind, name: `stream ${index} (${dialect})`, flaw };
  }

  /** Half of all the streams, on every route. */
  async function half(from) {
    const fetched = await inFlight(AT_ONCE, range(from, from + STREAMS / 2), one);
    return [...fetched, ...(await routeTurns(gateway, seed, from))];
  }

  const idle = await gateway.order("vitals");
  await gateway.order("listen");
  const results = await half(0);
  const warm = await settledVitals(gateway, idle);
  results.push(...(await half(STREAMS / 2)));
  const last = await settledVitals(gateway, idle);

  for (const claim of new Set(results.flatMap(({ kind }) => kind ?? []))) {
    checkEach(
      claim,
      results.filter(({ kind }) => kind === claim),
    );
  }
  checkGrowth({ idle, warm, last }, MOST_GROWTH_BYTES);
  check("the gateway ends cleanly, with no warning and nothing of the guard's on its stdout", [
    ...(await gateway.stop()),
    gateway.stderr,
    await standIn.remove(),
  ]);
  stop();
}
