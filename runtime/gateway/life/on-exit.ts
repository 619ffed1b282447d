/** The gateway is close to Node's limit on listeners, and must not get a warning of a leak because of the guard's. */
export function onExit(listener: (code: number) => void): void {
  const limit = process.getMaxListeners();
  if (limit > 0) process.setMaxListeners(limit + 1);
  process.on("exit", listener);
}
