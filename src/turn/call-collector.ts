// Puts a reply's tool calls together from their deltas.
import type { ToolCall } from "./message.ts";

/** Twice the longest command line that Linux takes. Larger arguments are files being written, and are let go. */
const MAX_CHARS = 256 * 1024;

export class CallCollector {
  private readonly open = new Map<number, { name?: string; args: string }>();
  private chars = 0;

  constructor(private readonly onCall: (call: ToolCall) => void) {}

  addDelta(text: string, part: number, name?: string): void {
    this.chars += text.length;
    if (this.chars <= MAX_CHARS) this.open.set(part, { name, args: (this.open.get(part)?.args ?? "") + text });
  }

  /** Takes a call that the provider has also sent whole, and so with its id. */
  addWhole(call: ToolCall): void {
    if (typeof call.args !== "string" || call.args.length > MAX_CHARS) return;
    this.onCall(call);
    for (const [part, { args }] of this.open) if (args === call.args) this.open.delete(part);
  }

  /** All the open calls are whole. */
  complete(): void {
    for (const call of this.open.values()) this.onCall(call);
    this.discard();
  }

  discard(): void {
    this.open.clear();
    this.chars = 0;
  }
}
