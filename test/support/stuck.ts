// The stuck layer alone, as fetch drives it.
import path from "node:path";
import { createStuckLayer } from "../../src/layers/stuck/layer.ts";
import { defaultSettings } from "../../src/settings/schema.ts";
import { ABILITIES } from "../../src/transport/abilities.ts";
import { HttpRequest } from "../../src/transport/fetch/request.ts";
import { atOnce } from "../../src/util/work.ts";

/** Returns a function that takes one request after another. `now` is the layer's clock. */
export function stuckLayerWith(state, audit, { now, fault, ...stuck } = {}) {
  const settings = { stuck: { ...defaultSettings().stuck, ...stuck } };
  const host = {
    contextFor: (caller) => ({ state, caller, settings: () => settings, mode: (own) => own, audit }),
    outputStore: () => ({ folder: path.join(state, "output") }),
    fault,
  };
  const layer = createStuckLayer(host, now);
  return (tools, body, { mode = settings.stuck.mode, ...facts } = {}) => {
    settings.stuck.mode = mode;
    const request = new HttpRequest({ dialect: { tools }, body }, "");
    const id = `${request.turns().length}`;
    const turn = { id, caller: {}, target: { model: "m" }, can: ABILITIES.agent, ...facts };
    const decision = atOnce(layer.beforeRequest(turn, request.turns().at(-1)));
    const isEdited = !decision?.ending && layer.editRequest(turn, request);
    return { ...decision, isEdited, finishReply: () => layer.afterReply(turn) };
  };
}
