const STOP_SIGNALS = ["SIGTERM", "SIGINT", "SIGHUP"] as const;

/**
 * Calls `tell` when a signal asks this process to stop, without changing what the signal does. A gateway that is still
 * starting has no signal listeners, so Ctrl-C would otherwise look like a SIGKILL. Returns a function that undoes this.
 */
export function onStopSignal(tell: () => void): () => void {
  const removers = STOP_SIGNALS.map((signal) => {
    const remove = (): void => void process.off(signal, listener);
    // It runs first and removes itself, because libraries such as signal-exit act only when theirs is the last listener.
    function listener(): void {
      remove();
      const isFatal = process.listenerCount(signal) === 0;
      // A process that handles HUP usually goes on.
      if (isFatal || signal !== "SIGHUP") tell();
      if (isFatal) process.kill(process.pid, signal);
    }
    process.prependListener(signal, listener);
    return remove;
  });
  return () => {
    for (const remove of removers) remove();
  };
}
