// One stream between the scripted provider and the stand-in gateway, and what is wrong with what arrived.
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { tryParse } from "../../src/json/json.ts";
import { CUT_NOTICE_START } from "../../src/turn/notice.ts";
import { startProvider } from "../support/provider.ts";
import { WIRES } from "../support/wires.ts";
import { eventually } from "./checks.ts";

export const DIALECTS = Object.keys(WIRES);
/** Short enough to stay in one delta. */
export const RECOVERED = "Z7Q9K";
export const LOOPING_TOOL = "never_to_run";

export const bytesOf = (dialect, blocks) => Buffer.from([...WIRES[dialect].frames(blocks, "1")].join(""));

/** Cuts anywhere, also inside a character, and lets each piece go out before the next. */
export async function* inPieces(bytes, nextSize, stall) {
  for (let at = 0; at < bytes.length; await nextTurn()) {
    const piece = bytes.subarray(at, at + nextSize());
    if (stall && at <= stall.at && stall.at < at + piece.length) await sleep(stall.ms);
    at += piece.length;
    yield piece;
  }
}

export async function startTraffic() {
  const exchanges = new Map();
  const provider = await startProvider((request) => {
    // It would otherwise keep every stream that it has sent.
    provider.requests.length = 0;
    const exchange = exchanges.get(request.raw.match(/stream-\d+/)?.[0]);
    return exchange?.answers[exchange.requests.push(request) - 1] ?? { status: 500 };
  });
  let count = 0;

  return {
    stop: provider.stop,
    /** `answers` are the provider's, in turn. `bodyFor(tag)` must put the tag in the request. */
    async stream(gateway, { dialect, answers, bodyFor = WIRES[dialect].request, ...how }) {
      const tag = `stream-${count++}`;
      const exchange = { answers, requests: [] };
      exchanges.set(tag, exchange);
      const body = JSON.stringify(bodyFor(tag));
      const result = await gateway.order("stream", { url: provider.url + WIRES[dialect].address, body, ...how });
      exchanges.delete(tag);
      return { ...result, body, requests: exchange.requests };
    },
  };
}

export function flawOfWhole({ received, error }, sent) {
  return error ?? (!received.equals(sent) && `${received.length} bytes came, which are not the ${sent.length} sent`);
}

export const flawOfPart = ({ received }, sent) =>
  !received.equals(sent.subarray(0, received.length)) && "what came is not the start of what was sent";

export async function flawOfHangUp({ requests }) {
  let open = requests.length;
  for (const { closed } of requests) closed.then(() => open--);
  await nextTurn();
  return !(await eventually(() => open === 0)) && "a request to the provider was left open";
}

const CLOSING = /\[DONE\]|"response\.(completed|incomplete)"|"message_stop"|"finishReason"|"done":true/;

export function flawOfCut({ received, error }, { recovers }) {
  if (error) return error;
  const text = String(received);
  const payloads = text.split(/\r?\n/).flatMap((line) => /^(?:data: |(?=\{))(.*)/.exec(line)?.[1] ?? []);
  if (!text.includes(CUT_NOTICE_START)) return "it has no notice";
  if (payloads.some((payload) => payload !== "[DONE]" && !tryParse(payload))) return "it has a torn frame";
  if (!CLOSING.test(payloads.at(-1))) return "it lacks its dialect's last frame";
  if (text.includes(LOOPING_TOOL)) return "the looping call reached the gateway";
  return recovers && !text.includes(RECOVERED) && "the second answer is missing";
}
