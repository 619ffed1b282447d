// This program's own stdout and stderr, neither of which may take the command down with it.
import { codeOf, messageOf } from "../../../src/util/errors.ts";

export interface Outputs {
  out(data: Buffer | string): void;
  err(text: string): void;
  /** Settles if the reader of stdout leaves, as `head` does. */
  readerLeft: Promise<void>;
  /** Waits until all is written, and returns why stdout failed, if it did. */
  flush(): Promise<"reader-left" | "lost" | undefined>;
}

export function createOutputs(): Outputs {
  const lastWrites: Partial<Record<"stdout" | "stderr", Promise<unknown>>> = {};
  let failure: "reader-left" | "lost" | undefined;
  let onReaderLeft: () => void;

  // Node makes each stream on first use, which the command need not wait for.
  function write(name: "stdout" | "stderr", data: Buffer | string): Promise<unknown> {
    if (!lastWrites[name]) process[name].on("error", () => {});
    lastWrites[name] = new Promise((resolve) => process[name].write(data, resolve));
    return lastWrites[name];
  }

  function onWritten(error: unknown): void {
    if (!error || failure) return;
    failure = codeOf(error) === "EPIPE" ? "reader-left" : "lost";
    if (failure === "reader-left") onReaderLeft();
    else write("stderr", `safe_exec: can't write the output: ${messageOf(error)}\n`);
  }

  return {
    out(data) {
      if (!failure) write("stdout", data).then(onWritten);
    },
    err: (text) => void write("stderr", text),
    readerLeft: new Promise((resolve) => {
      onReaderLeft = resolve;
    }),
    async flush() {
      await lastWrites.stdout;
      await lastWrites.stderr;
      return failure;
    },
  };
}
