// The rules on the source's structure. Imports of types count too.
import path from "node:path";

/** These decide, and do nothing else: no I/O, and nothing of OpenClaw. */
const PURE = /^src\/(detect|dialect|truncate)\//;
const IMPURE = /^src\/(openclaw|system|store|transport)\/|^node:(?!(buffer|crypto|zlib)$)/;

/** A file's imports: a path from the project's root, or a package's name. */
const importsOf = (file, text) =>
  [...text.matchAll(/^(?:import|export) [^;"]*"([^"]+)";|\bimport\("([^"]+)"\)/gm)]
    .map((match) => match[1] ?? match[2])
    .map((target) => (target.startsWith(".") ? path.posix.join(path.posix.dirname(file), target) : target));

/** The shortest way from `start` to a node that `isGoal` takes. */
function wayTo(edges, start, isGoal) {
  const ways = new Map([[start, [start]]]);
  for (const [node, way] of ways) {
    for (const next of edges.get(node) ?? []) {
      if (isGoal(next)) return [...way, next];
      if (!ways.has(next)) ways.set(next, [...way, next]);
    }
  }
  return undefined;
}

/** Each import as an edge between the two files or folders, side by side in one folder, that hold its ends. */
function siblingEdges(imports) {
  const edges = new Map();
  for (const [file, targets] of imports) {
    for (const target of targets.filter((each) => imports.has(each) && each !== file)) {
      const ends = [file, target].map((each) => each.split("/"));
      const depth = ends[0].findIndex((name, i) => name !== ends[1][i]);
      const [from, to] = ends.map((names) => names.slice(0, depth + 1).join("/"));
      edges.set(from, [...(edges.get(from) ?? []), to]);
    }
  }
  return edges;
}

/** `sources` maps each file's path to its text. */
export function flawsOf(sources) {
  const imports = new Map([...sources].map(([file, text]) => [file, importsOf(file, text)]));
  const siblings = siblingEdges(imports);
  const flaws = [];
  const add = (rule, way) => way && flaws.push(`${rule}: ${way.join(" -> ")}`);
  for (const node of siblings.keys())
    add(
      "a circle",
      wayTo(siblings, node, (next) => next === node),
    );

  const declared = new Map();
  for (const [file, text] of sources) {
    const isForeign = (target) =>
      /^(runtime|deploy|test)\//.test(target) && target.split("/")[0] !== file.split("/")[0];
    for (const target of imports.get(file).filter(isForeign)) add("only src may be shared", [file, target]);
    if (PURE.test(file))
      add(
        "no I/O and no OpenClaw here",
        wayTo(imports, file, (target) => IMPURE.test(target)),
      );
    const isTransport = (target) => target.startsWith("src/transport/");
    if (/^src\/(turn|layers)\//.test(file)) add("a layer never sees a transport", wayTo(imports, file, isTransport));
    for (const [, name] of text.matchAll(/^(?:export )?(?:abstract )?(?:interface|type|class) (\w+)/gm)) {
      if (declared.has(name)) add(`${name} is declared twice`, [declared.get(name), file]);
      declared.set(name, file);
    }
  }
  return flaws;
}
