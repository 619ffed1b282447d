/** A failure that the user can mend. The command prints its cause and the next step, with no stack. */
export class Refusal extends Error {
  readonly next: string;

  constructor(cause: string, next: string) {
    super(cause);
    this.next = next;
  }
}
