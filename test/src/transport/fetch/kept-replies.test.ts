import { expect, test } from "vitest";
import { createFetchTransport } from "../../../../src/transport/fetch/fetch.ts";
import { guardWith } from "../../../support/guard.ts";
import { fetchOf } from "../../../support/guarded.ts";
import { ask, WIRES } from "../../../support/wires.ts";

const DIALECT = "openai-responses";

test("where the provider keeps two conversations whose calls have the same ids, each result meets its own call", async () => {
  const [caller, seen] = [{}, []];
  const beforeRequest = (turn, steps) =>
    void seen.push(...steps.map(({ index, calls }) => `${turn.caller.session} ${index} ${calls[0].args}`));
  const { guard } = guardWith({ layers: [{ beforeRequest }] });
  guard.findOrigin = () => ({ caller: { ...caller }, trigger: "person" });
  const wrap = createFetchTransport(guard);
  async function send(session, step) {
    caller.session = session;
    const frames = [...WIRES[DIALECT].frames([{ tool: "exec", args: [session, step] }], step)];
    const input = step === 0 ? "Go." : [{ type: "function_call_output", call_id: `call_${step - 1}_0`, output: "ok" }];
    const body = JSON.stringify({ model: "m", stream: true, store: true, previous_response_id: step && "r", input });
    await (await ask(wrap(fetchOf(frames)), "http://127.0.0.1", DIALECT, { body })).text();
  }
  for (const step of [0, 1, 2]) for (const session of ["a", "b"]) await send(session, step);
  expect(seen).toEqual(['a 0 ["a",0]', 'b 0 ["b",0]', 'a 1 ["a",1]', 'b 1 ["b",1]']);
});
