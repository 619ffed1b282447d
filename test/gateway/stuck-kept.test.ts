// Runs whose history the provider keeps, so that a request has only what is new.

import fs from "node:fs";
import { expect, test } from "vitest";
import { releaseAt } from "../../src/openclaw/releases.ts";
import { isNewer } from "../../src/version.ts";
import { APP, useGateway } from "./gateway.ts";

const gateway = useGateway({
  async prepare({ state, guard }) {
    const file = `${state}/openclaw.json`;
    const config = JSON.parse(fs.readFileSync(file, "utf8"));
    config.models.providers["scripted-openai-responses"].models[0].compat = { supportsResponsesContinuation: true };
    fs.writeFileSync(file, JSON.stringify(config));
    await guard("deploy");
  },
});
const FAILING = { blocks: [{ tool: "exec", args: { command: "cat missing.conf" } }] };
const DONE = { blocks: [{ text: "Done." }] };
const options = { dialect: "openai-responses", conversation: "kept" };

const isNoted = ({ raw }) => raw.includes("You called `exec cat missing.conf` 6 times");

// Earlier releases have no such setting.
test.skipIf(isNewer("2026.9.6", releaseAt(APP)))(
  "a run that goes on by previous_response_id gets its note and its ending, and the next turn works",
  async () => {
    const { text, requests } = await gateway.turn([...Array(20).fill(FAILING), DONE], options);
    expect(text).toMatch(/^LLM Stream Guard ended.*`exec cat missing.conf` 11 times/);
    expect(requests.filter(({ body }) => body.previous_response_id)).toHaveLength(10);
    expect(requests.map(isNoted).map(Number).join("")).toBe("00000010000");

    const next = await gateway.turn([DONE], options);
    expect(next.text).toBe("Done.");
    expect(next.requests.map((request) => [request.body.previous_response_id, isNoted(request)])).toEqual([
      [undefined, true],
    ]);
  },
);
