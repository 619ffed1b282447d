/** Counts the requests of the last hour, to the minute. Its clock is monotonic, so setting the time doesn't move it. */
export class HourCount {
  private readonly minutes = new Map<number, number>();
  private total = 0;

  count(now = performance.now()): number {
    for (const [minute, requests] of this.minutes) {
      if (minute > now / 60_000 - 60) break;
      this.total -= requests;
      this.minutes.delete(minute);
    }
    return this.total;
  }

  /** Returns the count with this request. */
  add(now = performance.now()): number {
    const minute = Math.floor(now / 60_000);
    this.minutes.set(minute, (this.minutes.get(minute) ?? 0) + 1);
    this.total++;
    return this.count(now);
  }

  clear(): void {
    this.minutes.clear();
    this.total = 0;
  }
}
