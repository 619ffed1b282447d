// Runs whose history the provider keeps, so that a request has only what is new.
import { expect, test } from "vitest";
import { releaseAt } from "../../../src/openclaw/releases.ts";
import { isNewer } from "../../../src/util/version.ts";
import { APP, beforeStart, gateway, modelNamed } from "../gateway.ts";

const CAN_CONTINUE = !isNewer("2026.9.6", releaseAt(APP));
beforeStart(({ config }) => {
  const model = { ...modelNamed("continuing"), compat: { supportsResponsesContinuation: true } };
  if (CAN_CONTINUE) config.models.providers["scripted-openai-responses"].models.push(model);
});

const FAILING = { blocks: [{ tool: "exec", args: { command: "cat missing.conf" } }] };
const DONE = { blocks: [{ text: "Done." }] };
const options = { model: "scripted-openai-responses/continuing", conversation: "continued" };

const isNoted = ({ raw }) => raw.includes("You called `exec cat missing.conf` 5 times");

test.runIf(CAN_CONTINUE)(
  "a run that goes on by previous_response_id gets its note and its ending, and the next turn works",
  async () => {
    const { text, requests } = await gateway.turn([...Array(20).fill(FAILING), DONE], options);
    expect(text).toMatch(/^LLM Stream Guard ended.*`exec cat missing.conf` 11 times/);
    expect(requests.filter(({ body }) => body.previous_response_id)).toHaveLength(10);
    expect(requests.map(isNoted).map(Number).join("")).toBe("00000100000");

    const next = await gateway.turn([DONE], options);
    expect(next.text).toBe("Done.");
    expect(next.requests.map((request) => [request.body.previous_response_id, isNoted(request)])).toEqual([
      [undefined, true],
    ]);
  },
);
