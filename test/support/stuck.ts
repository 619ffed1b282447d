// The stuck layer alone, as fetch drives it.
import { createStuckLayer } from "../../src/layers/stuck/layer.ts";
import { defaultSettings } from "../../src/settings/schema.ts";
import { ABILITIES } from "../../src/transport/abilities.ts";
import { HttpRequest } from "../../src/transport/fetch/request.ts";
import { atOnce } from "../../src/util/work.ts";

/** Returns a function that takes one request after another. */
export function stuckLayerWith(audit, { session, ...stuck } = {}) {
  const settings = { stuck: { ...defaultSettings().stuck, ...stuck } };
  const layer = createStuckLayer({ contextFor: () => ({ settings: () => settings, mode: (own) => own, audit }) });
  return (tools, body, facts) => {
    const request = new HttpRequest({ dialect: { tools }, body }, "");
    const id = `${request.turns().length}`;
    const turn = { id, caller: { session }, target: { model: "m" }, can: ABILITIES.fetch, ...facts };
    const { ending } = atOnce(layer.beforeRequest(turn, request.turns().at(-1))) ?? {};
    return { ending, isEdited: atOnce(layer.editRequest(turn, request)) };
  };
}
