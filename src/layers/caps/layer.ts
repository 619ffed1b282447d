// The layer that holds each tool result in a request to its limit, and keeps the whole in a file.
import fs from "node:fs";
import path from "node:path";
import { LRUCache } from "lru-cache";
import { redactedCommand } from "../../redact/redact.ts";
import type { CapSettings } from "../../settings/caps.ts";
import { entryOfAgent } from "../../settings/schema.ts";
import { keepText } from "../../store/output.ts";
import type { OutputStore } from "../../store/output-quota.ts";
import { logsNamedIn } from "../../truncate/notice.ts";
import type { Layer } from "../../turn/layer.ts";
import type { CallerContext, LayerHost } from "../host.ts";
import { type CapResults, createCapper } from "./cap.ts";
import { offerArguments } from "./offer.ts";

const NAME = "the cap on results";
/** More than the different sets of limits and folders that a gateway uses at once. */
const REMEMBERED_CAPPERS = 16;

export function createCapsLayer(host: LayerHost): Layer {
  /** A capper remembers its cuts, so all callers with the same limits and folder share one. */
  const cappers = new LRUCache<string, { settings: CapSettings; cap: CapResults }>({ max: REMEMBERED_CAPPERS });

  function capperFor(context: CallerContext, store: OutputStore, isObserving: boolean): CapResults {
    const settings = context.settings().caps;
    const agents = entryOfAgent(context.settings(), context.caller.agent)?.match;
    const key = JSON.stringify([agents, store.folder, isObserving]);
    const known = cappers.get(key);
    if (known?.settings === settings) return known.cap;
    const cap = createCapper({
      settings,
      isObserving,
      keep: (tool, whole) => (isObserving ? { file: store.folder } : keepText(store, tool, whole)),
      isKept: (file) => isObserving || fs.existsSync(file),
      onFault: (error) => host.fault(NAME, error),
    });
    cappers.set(key, { settings, cap });
    return cap;
  }

  return {
    name: NAME,
    *editRequest({ caller }, request) {
      const context = host.contextFor(caller);
      const { caps } = context.settings();
      const mode = context.mode(caps.mode);
      if (mode === "off") return false;
      const isObserving = mode === "observe";
      const store = host.outputStore(context);
      const isOffered = !isObserving && caps.offerArguments && offerArguments(request.offered(), caps);
      const cap = capperFor(context, store, isObserving);
      const isCut = yield* cap(request, (saving, args, sent) => {
        // An output may quote a notice, or forge one.
        const isOwnLog = (file: string): boolean => path.normalize(file).startsWith(store.folder + path.sep);
        const log = isObserving ? undefined : logsNamedIn(sent).find(isOwnLog);
        const command = redactedCommand(args.command, context.variables());
        const outcome = isObserving ? "observed" : "cut";
        context.audit({ event: "cap", outcome, tier: "request", ...saving, log, command });
      });
      return isCut || isOffered;
    },
  };
}
