/** What the model is given when it calls `exec` with `args`. */
export async function resultOfExec(gateway, args) {
  const call = { blocks: [{ tool: "exec", args: { yieldMs: 110_000, ...args } }] };
  const { requests } = await gateway.turn([call, { blocks: [{ text: "Done." }] }]);
  const { content } = JSON.parse(requests.at(-1).raw).messages.findLast(({ role }) => role === "tool");
  return typeof content === "string" ? content : content.map(({ text }) => text).join("");
}
