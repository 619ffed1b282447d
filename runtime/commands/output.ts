// What becomes of one command's output.
import { DEFAULT_YIELD_MS, type DirectCall } from "../../src/cap/direct-calls.ts";
import { createRelay } from "../../src/cap/relay.ts";
import { tailShareOf } from "../../src/settings/caps.ts";
import { openLog } from "../../src/store/output.ts";
import type { Context } from "../context.ts";
import type { Host } from "../host.ts";
import { outputStore } from "./output-store.ts";

export type Deliver = (output: Buffer) => void;

export interface Output {
  /** Returns false for a chunk that is to go on at once, as it came. */
  hold(chunk: Buffer): boolean;
  end(): void;
}

/** What is held must be with the gateway before it shows the model a command that is still running. */
const BEFORE_YIELD_MS = 500;

/** The gateway answers a terminal program's "where is the cursor?", and notes the mode of its arrow keys. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are escape sequences
const FOR_THE_GATEWAY = /\x1b\[(?:\??6n|\?1[hl])/g;

/** For a command whose reader may be a program. */
export function copiedOutput(context: Context): Output {
  const log = openLog(outputStore(context), "exec");
  let bytes = 0;
  return {
    hold(chunk) {
      log.write(chunk);
      bytes += chunk.length;
      return false;
    },
    end() {
      if (bytes > context.settings().caps.exec.bytes) log.keep();
      log.close();
    },
  };
}

interface Capping {
  call?: DirectCall;
  isTerminal: boolean;
  /** Missing when the guard only observes. */
  deliver?: Deliver;
}

export function cappedOutput(host: Host, context: Context, { call, isTerminal, deliver }: Capping): Output {
  const { caps } = context.settings();
  const log = openLog(outputStore(context), "exec");
  const relay = createRelay({
    ...caps.exec,
    tailShare: tailShareOf(caps),
    foregroundMs: (call?.yieldMs ?? DEFAULT_YIELD_MS) - BEFORE_YIELD_MS,
    keep: deliver ? log.keep : () => ({ file: log.file }),
    deliver: deliver ?? (() => {}),
    failOpen: (action) => host.failOpen("the output cap", action),
  });
  let bytes = 0;

  function hold(chunk: Buffer): boolean {
    bytes += chunk.length;
    if (!deliver) return relay.hold(chunk) && false;
    log.write(chunk);
    const requests = isTerminal && chunk.includes("\x1b[") && chunk.toString("latin1").match(FOR_THE_GATEWAY);
    if (!requests) return relay.hold(chunk);
    const rest = Buffer.from(chunk.toString("latin1").replace(FOR_THE_GATEWAY, ""), "latin1");
    if (!relay.hold(rest)) return false;
    deliver(Buffer.from(requests.join("")));
    return true;
  }

  function end(): void {
    const keptOutBytes = relay.end();
    if (keptOutBytes === 0) {
      log.discard();
      return;
    }
    log.close();
    context.audit({
      event: "cap",
      outcome: deliver ? "cut" : "observed",
      tier: "process",
      tool: "exec",
      bytes,
      keptOutBytes,
    });
  }

  return { hold, end };
}
