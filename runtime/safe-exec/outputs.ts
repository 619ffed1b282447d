// This program's own stdout and stderr, neither of which may take the command down with it.
import { codeOf, messageOf } from "../../src/errors.ts";

export interface Outputs {
  out(data: Buffer | string): void;
  /** Takes whole lines. */
  err(text: string): void;
}

export interface Watchers {
  /** A reader such as `head` may leave early. */
  onReaderLeft(): void;
  onLostOutput(): void;
}

export function createOutputs({ onReaderLeft, onLostOutput }: Watchers): Outputs {
  let stdout: NodeJS.WriteStream | undefined;
  let hasFailed = false;

  function onError(error: Error): void {
    if (hasFailed) return;
    hasFailed = true;
    if (codeOf(error) === "EPIPE") onReaderLeft();
    else {
      console.error(`safe_exec: can't write the output: ${messageOf(error)}`);
      onLostOutput();
    }
  }

  return {
    out(data) {
      // Node makes the stream on first use, which the command need not wait for.
      stdout ??= process.stdout.on("error", onError);
      if (!hasFailed) stdout.write(data);
    },
    // The console ignores a stderr that can't be written.
    err: (text) => console.error(text.slice(0, -1)),
  };
}
