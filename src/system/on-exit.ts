/**
 * Raises Node's limit on listeners by one, so that the guard's listener causes no MaxListenersExceededWarning. Returns a
 * function that removes the listener.
 */
export function onExit(listener: (code: number) => void): () => void {
  const limit = process.getMaxListeners();
  if (limit > 0) process.setMaxListeners(limit + 1);
  process.on("exit", listener);
  return () => void process.off("exit", listener);
}
