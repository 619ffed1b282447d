// The class that runs a model's turns in the gateway.
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import type { Json } from "../json/json.ts";
import { doesWithout } from "./releases.ts";

const EARLIER_HOME = "@mariozechner/pi-agent-core";

/** The prototype that has `prompt`, if the release has one. The exported class may be only a sibling of the one that the gateway uses. */
export function loadAgentPrototype(app: string): Json {
  const own = path.join(app, "dist", "plugin-sdk", "agent-core.js");
  const require = createRequire(path.join(app, "package.json"));
  if (!fs.existsSync(own) && doesWithout(app, EARLIER_HOME)) return undefined;
  let { prototype } = require(fs.existsSync(own) ? own : EARLIER_HOME).Agent;
  while (prototype && !Object.hasOwn(prototype, "prompt")) prototype = Object.getPrototypeOf(prototype);
  if (!prototype) throw new Error("the gateway's Agent has no prompt method");
  return prototype;
}
