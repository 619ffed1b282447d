/** Repeated text fills a budget, and other text drains it. A signal fires when its budget passes its leash. */
export class Budget {
  /** In characters. */
  level = 0;
  /** Where the text last was new before the budget began to fill. */
  onset = 0;

  fill(amount: number): void {
    this.level += amount;
  }

  drain(amount: number, newAt?: number): void {
    this.level = this.level > amount ? this.level - amount : 0;
    if (this.level === 0 && newAt !== undefined) this.onset = newAt;
  }
}
