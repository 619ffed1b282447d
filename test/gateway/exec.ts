import { expect } from "vitest";

/** What the model is given when it calls `exec` with `args`. */
export async function resultOfExec(gateway, args) {
  const call = { blocks: [{ tool: "exec", args: { yieldMs: 110_000, ...args } }] };
  const { requests } = await gateway.turn([call, { blocks: [{ text: "Done." }] }]);
  const { content } = JSON.parse(requests.at(-1).raw).messages.findLast(({ role }) => role === "tool");
  return typeof content === "string" ? content : content.map(({ text }) => text).join("");
}

/** Runs a silent computation of 6 s, which then prints its own priority and its session's. */
export async function expectContained(gateway, args) {
  const busy = "for (const end = Date.now() + 6e3; Date.now() < end; );";
  const group = "fs.existsSync('/proc/self/autogroup') ? fs.readFileSync('/proc/self/autogroup', 'utf8') : 'nice 5'";
  const command = `node -e "${busy} console.log('own nice ' + os.getPriority() + ', session ' + (${group}))"`;
  const result = await resultOfExec(gateway, { command, ...args });
  expect(result).toMatch(/LLM Stream Guard contained .*poison-pill/);
  expect(result).toMatch(/own nice 5, session .*nice 5/);
}
