// Edits a deployed bundle so that any one of its functions can be made to throw. The product has no hook for this.
import fs from "node:fs";
import { parse } from "acorn";
import MagicString from "magic-string";

/** Runs in the bundle's process. A target is a pattern for the names that throw, and the first call that does. */
function saboteur(target) {
  let [calls, throws] = [{}, 0];
  return {
    enter(name) {
      calls[name] = (calls[name] ?? 0) + 1;
      if (!target || !name.startsWith(target.name) || calls[name] < (target.from ?? 1)) return;
      throws++;
      throw new Error("sabotage");
    },
    aim(next) {
      const tally = { calls, throws };
      [target, calls, throws] = [next, {}, 0];
      return tally;
    },
  };
}

function* functionsIn(node, parent) {
  if (/Function/.test(node.type)) yield { node, name: (node.id ?? parent.id ?? parent.key)?.name };
  for (const child of Object.values(node).flat()) if (child?.type) yield* functionsIn(child, node);
}

/** Names each function `SOURCE_FILE NAME()`. `target` holds from the start, and the gateway takes others as orders. */
export function sabotage(bundle, target) {
  const text = fs.readFileSync(bundle, "utf8");
  const edited = new MagicString(text);
  // The bundler says where each part came from.
  const parts = [...text.matchAll(/^\/\/ (\S+\.\w+)$/gm)];
  for (const { node, name } of functionsIn(parse(text, { ecmaVersion: "latest" }))) {
    const source = parts.findLast(({ index }) => index < node.start)?.[1] ?? "";
    if (!name || !/^(src|runtime)\//.test(source)) continue;
    const call = `__saboteur.enter("${source} ${name.replace(/\d+$/, "")}()")`;
    if (node.expression) edited.appendLeft(node.body.start, `(${call}, `).prependRight(node.body.end, ")");
    else edited.appendLeft(node.body.start + 1, `${call};`);
  }
  if (target && !edited.toString().includes(`enter("${target.name}`)) throw new Error(`${target.name} is not there`);
  const made = `(${saboteur})(${JSON.stringify(target)})`;
  edited.prepend(`"use strict"; var __saboteur = (globalThis[Symbol.for("soak.saboteur")] ??= ${made});\n`);
  fs.writeFileSync(bundle, edited.toString());
}
