// A little of all that a gateway does, which must go on whatever has become of the guard.
import fs from "node:fs";
import { tryParse } from "../../src/json/json.ts";
import { NOTICE_START as CUT_OUTPUT } from "../../src/truncate/notice.ts";
import { ABORT_REASON, CUT_NOTICE_START } from "../../src/turn/notice.ts";
import { seq } from "../support/commands.ts";
import { LOOP, prose } from "../support/replies.ts";
import { FORMS } from "../support/tool-requests.ts";
import { flawOfExact } from "./results.ts";
import * as traffic from "./traffic.ts";

const LINES = 20_000;
const FLOOD = seq(1, LINES);
const RESULT = seq(1, 5000);
const REPLY = [{ thinking: prose(100) }, { text: prose(100, 2) }, { tool: "exec", args: { command: "echo hello" } }];
const framesOf = (bytes) => ({ frames: traffic.inPieces(bytes, () => Math.max(333, bytes.length >> 3)) });

/** Each returns its `flaw`, and whether the guard did its job too. */
export const jobsFor = ({ stream }, gateway) => ({
  async healthy(dialect) {
    const bytes = traffic.bytesOf(dialect, REPLY);
    const form = FORMS[dialect];
    // The tag makes the result one that the guard has not cut before.
    const bodyFor = (tag) => ({ ...form.build([[{ name: "exec", text: `${tag}\n${RESULT}` }]]), stream: true });
    const result = await stream(gateway, { dialect, bodyFor, answers: [framesOf(bytes)] });
    const flaw = traffic.flawOfWhole(result, bytes);
    if (flaw) return { flaw };
    const [text] = form.results(tryParse(result.requests[0].raw));
    const isGuarded = text.includes(CUT_OUTPUT);
    return { isGuarded, flaw: !isGuarded && !text.endsWith(RESULT) && "a tool's result was spoilt" };
  },

  async looping(dialect) {
    const bytes = traffic.bytesOf(dialect, [{ text: LOOP.slice(0, 5000) }]);
    const answers = [bytes, traffic.bytesOf(dialect, [{ text: traffic.RECOVERED }])].map(framesOf);
    const result = await stream(gateway, { dialect, answers });
    const isGuarded = result.received.includes(CUT_NOTICE_START);
    // A fault after the verdict, when the provider has been hung up on, can only end the stream with the cut's reason.
    if (result.error === `Error: ${ABORT_REASON}`) return { isGuarded: false };
    return { isGuarded, flaw: isGuarded ? traffic.flawOfCut(result, {}) : traffic.flawOfWhole(result, bytes) };
  },

  async short(viaSupervisor) {
    return {
      flaw: flawOfExact(await gateway.order("exec", { script: "echo hello; exit 3", viaSupervisor }), "hello\n", 3),
    };
  },

  /** Whole, or with a notice of what is missing. */
  async flood(viaSupervisor) {
    const result = await gateway.order("exec", { script: `seq 1 ${LINES}`, viaSupervisor });
    const isGuarded = result.output.includes(CUT_OUTPUT);
    const kept = result.output.match(/LLM Stream Guard failed to cut .* kept in (.+)\.\]/)?.[1];
    if (kept) return { isGuarded, flaw: flawOfExact({ ...result, output: fs.readFileSync(kept, "utf8") }, FLOOD) };
    const isTold = isGuarded || result.output.includes("LLM Stream Guard failed to cut");
    return { isGuarded, flaw: flawOfExact(result, isTold ? result.output : FLOOD) };
  },
});

/** With `isGuarded`, the guard must also have cut all that it should, or none of it. */
export async function flawsOfWork(source, gateway, { isGuarded } = {}) {
  const jobs = jobsFor(source, gateway);
  const plan = [
    ...traffic.DIALECTS.flatMap((dialect) => ["healthy", "looping"].map((job) => [job, dialect])),
    ...[false, true].flatMap((viaSupervisor) => ["short", "flood"].map((job) => [job, viaSupervisor])),
  ];
  return Promise.all(
    plan.map(async ([job, how]) => {
      const result = await jobs[job](how);
      const isOtherwise = isGuarded !== undefined && result.isGuarded === !isGuarded;
      const flaw = result.flaw || (isOtherwise && `it was ${isGuarded ? "not " : ""}cut`);
      return flaw && `${job} (${how}): ${flaw}`;
    }),
  );
}
