// The list of layers.
import { keepText } from "../store/output.ts";
import { Guard } from "../turn/guard.ts";
import type { Layer } from "../turn/layer.ts";
import { createCapsLayer } from "./caps/layer.ts";
import { type LayerHost, settingsForModel } from "./host.ts";
import { createLoopsLayer } from "./loops/layer.ts";
import { createStuckLayer } from "./stuck/layer.ts";

/** The library has this layer too, so it takes options, and not the host. */
const loopsLayerOf = (host: LayerHost): Layer =>
  createLoopsLayer({
    policyFor({ caller, target }) {
      const context = host.contextFor(caller);
      const { breaker } = context.settings();
      const { mode, preset = breaker.preset } = settingsForModel(context, breaker, target);
      return { mode, preset, ratio: breaker.ratio, retries: breaker.retries };
    },
    keep: ({ caller }, channel, text) =>
      keepText(host.privateStore(host.contextFor(caller)), `cut-${channel}`, text).file,
    onEvent: ({ caller }, event) => host.contextFor(caller).audit(event),
    onCutReply: host.onCutReply,
    onFault: (error) => host.fault("the stream breaker", error),
  });

/** The stuck layer follows the caps, which would otherwise cut its note. `others` are the host's own. */
export function createGuard(host: LayerHost, ...others: Layer[]): Guard {
  const layers = [loopsLayerOf(host), createCapsLayer(host), createStuckLayer(host), ...others];
  return new Guard({ layers, findOrigin: host.findOrigin, onFault: host.fault });
}
