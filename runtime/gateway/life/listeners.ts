const STOP_SIGNALS = ["SIGTERM", "SIGINT", "SIGHUP"] as const;

/**
 * Tells when this process is asked to stop, and leaves the outcome as it would have been. A gateway that is still
 * starting has no listeners of its own, and dies of Ctrl-C as silently as of KILL. Returns a function that undoes this.
 */
export function onStopSignal(tell: () => void): () => void {
  const removers = STOP_SIGNALS.map((signal) => {
    const remove = (): void => void process.off(signal, listener);
    // It runs first and takes itself off the list, because other listeners count the list to see if they are alone.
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

/** The gateway is close to Node's limit on listeners, and must not get a warning of a leak because of the guard's. */
export function onExit(listener: (code: number) => void): void {
  const limit = process.getMaxListeners();
  if (limit > 0) process.setMaxListeners(limit + 1);
  process.on("exit", listener);
}
