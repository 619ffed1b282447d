import type { PatchReport, Wiring } from "../../src/store/gateway-starts.ts";
import type { Layers } from "../gateway/layers.ts";
import type { Runtime } from "../gateway/runtime.ts";

/** The part of a runtime that every `openclaw` command loads. */
export interface Preload extends Runtime {
  successor?: Preload;
  /** The rest of the guard. Missing when it can't be loaded, or after a handover. */
  layers(): Layers | undefined;
}

/** How a patch tells `status` what became of it. */
export interface Reporter {
  state(state: PatchReport["state"], cause?: string): void;
  /** One more stream or command has passed through. */
  saw(): void;
  /** Adds to the commands whose output it has had in hand. 0 says only that one has come this way. */
  tookInHand(wiring: Wiring, commands: number): void;
}

/** One reach into Node or the gateway. If `apply` throws, the patch is reported as failed. */
export interface Patch {
  name: string;
  layer: string;
  apply(preload: Preload, report: Reporter): void;
}

/** Gives a wrapper the name, length and symbols of the function that it stands in for. */
export function disguise<F extends object>(wrapper: F, original: F): F {
  for (const key of Reflect.ownKeys(original)) {
    const descriptor = Object.getOwnPropertyDescriptor(original, key);
    if (descriptor && key !== "prototype") Reflect.defineProperty(wrapper, key, descriptor);
  }
  return wrapper;
}
