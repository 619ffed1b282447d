// Caps one command's output, and writes its full log.
import { DEFAULT_YIELD_MS, type DirectCall } from "../../../src/openclaw/direct-calls.ts";
import { TERMINAL_REQUESTS } from "../../../src/openclaw/exec.ts";
import type { commandCap } from "../../../src/openclaw/results/rules.ts";
import { joinUntrusted } from "../../../src/openclaw/untrusted.ts";
import { tailShareOf } from "../../../src/settings/caps.ts";
import { openLog } from "../../../src/store/output.ts";
import type { Cap } from "../../../src/truncate/ends.ts";
import { mostWhole } from "../../../src/truncate/ends.ts";
import type { Kept } from "../../../src/truncate/notice.ts";
import { createRelay } from "../../../src/truncate/relay.ts";
import type { Context } from "../../context/context.ts";
import { outputStore } from "../../context/output-store.ts";
import type { Runtime } from "../runtime.ts";

export type Deliver = (output: Buffer) => void;

export interface Output {
  /** Where the log will be after a kill. Missing if none is written. */
  log?: string;
  /** If this returns false, the caller passes the chunk on unchanged. */
  hold(chunk: Buffer): boolean;
  /** After a kill the log is kept however short it is, because the audit entry names it. */
  end(wasKilled: boolean): void;
}

const PART = "the output cap";

/** After `yieldMs`, OpenClaw's `exec` shows the model the output so far. Held output is delivered this much earlier. */
const BEFORE_YIELD_MS = 500;

/** Logs the output and cuts nothing, for a command whose output a Code Mode program may parse. */
export function copiedOutput(context: Context, cap: Cap): Output {
  const log = openLog(outputStore(context), "exec");
  let bytes = 0;
  return {
    log: log.file,
    hold(chunk) {
      log.write(chunk);
      bytes += chunk.length;
      return false;
    },
    end(wasKilled) {
      if (wasKilled) log.keep();
      else if (bytes > mostWhole(cap).bytes) log.seal();
      log.close();
    },
  };
}

interface Capping {
  cap: ReturnType<typeof commandCap>;
  call?: DirectCall;
  /** Redacted. */
  command?: string;
  isTerminal: boolean;
  /** Missing when the guard only observes. */
  deliver?: Deliver;
}

function lossNotice(bytes: number, kept: Kept | undefined): Buffer {
  const where = kept?.file ? `The output is kept in ${kept.file}.` : "Run the command again for less.";
  return Buffer.from(
    `\n[LLM Stream Guard failed to cut this output, and about ${bytes} bytes are missing here. ${where}]\n`,
  );
}

export function cappedOutput(runtime: Runtime, context: Context, capping: Capping): Output {
  const { cap, call, command, isTerminal, deliver } = capping;
  const { caps } = context.settings();
  const log = openLog(outputStore(context), "exec");
  const relay = createRelay({
    ...cap,
    tailShare: tailShareOf(caps),
    join: joinUntrusted,
    foregroundMs: (call?.yieldMs ?? DEFAULT_YIELD_MS) - BEFORE_YIELD_MS,
    keep: deliver ? keep : () => ({ file: log.file }),
    deliver(output) {
      heldBytes = 0;
      deliver?.(output);
    },
    failOpen: (action) => runtime.failOpen(PART, () => relayed(action)),
  });
  let bytes = 0;
  let heldBytes = 0;
  let hasFailed = false;
  let isOver = false;
  let named: Kept | undefined;

  /** A log that a notice has named while the command ran has to stay under that name. */
  function keep(): Kept {
    named = isOver && !named ? log.seal() : log.keep();
    return named;
  }

  /** A relay that has failed can't give back what it holds. The model is sent to the log, and the rest goes on uncut. */
  function relayed<T>(action: () => T): T | undefined {
    if (hasFailed) return undefined;
    try {
      return action();
    } catch (error) {
      hasFailed = true;
      runtime.fault(PART, error);
      if (heldBytes > 0) deliver?.(lossNotice(heldBytes, runtime.failOpen(PART, log.keep)));
      return undefined;
    }
  }

  function offer(chunk: Buffer): boolean {
    const isHeld = relayed(() => relay.hold(chunk)) ?? false;
    if (isHeld) heldBytes += chunk.length;
    return isHeld;
  }

  function hold(chunk: Buffer): boolean {
    bytes += chunk.length;
    if (!deliver) return offer(chunk) && false;
    log.write(chunk);
    const requests = isTerminal && chunk.includes("\x1b[") && chunk.toString("latin1").match(TERMINAL_REQUESTS);
    if (!requests) return offer(chunk);
    const rest = Buffer.from(chunk.toString("latin1").replace(TERMINAL_REQUESTS, ""), "latin1");
    if (!offer(rest)) return false;
    deliver(Buffer.from(requests.join("")));
    return true;
  }

  function end(wasKilled: boolean): void {
    if (wasKilled && deliver) keep();
    isOver = true;
    const keptOutBytes = relayed(relay.end);
    if (keptOutBytes === 0 && !(wasKilled && deliver)) log.discard();
    else log.close();
    if (!keptOutBytes) return;
    const outcome = deliver ? "cut" : "observed";
    context.audit({
      event: "cap",
      outcome,
      tier: "process",
      tool: "exec",
      bytes,
      keptOutBytes,
      log: named?.file,
      command,
    });
  }

  return { log: deliver && log.file, hold, end };
}
