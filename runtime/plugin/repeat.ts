/** Starts `work` every `ms`, unless it is still under way. Returns the function that stops it. */
export function repeatEvery(ms: number, work: () => Promise<void>, onError: (error: unknown) => void): () => void {
  let isBusy = false;
  const timer = setInterval(async () => {
    if (isBusy) return;
    isBusy = true;
    await work().catch(onError);
    isBusy = false;
  }, ms).unref();
  return () => clearInterval(timer);
}
