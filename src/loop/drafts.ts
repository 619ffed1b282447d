/** A draft shows text of its own at least this often, in characters. */
const REACH_CHARS = 2000;

/**
 * Tells whether the text is on its first, second or third writing, from the rarest passage of late. A reply that is
 * drafted, revised and then given holds each of its own repeats three times over; dividing by the draft undoes that.
 */
export class Drafts {
  private firstUntil = 0;
  private secondUntil = 0;
  private thirdUntil = 0;

  /** Takes a passage's sighting. A fourth writing is no draft, so it returns 1 again. */
  at(position: number, sighting: number): number {
    if (sighting === 1) this.firstUntil = position + REACH_CHARS;
    else if (sighting === 2) this.secondUntil = position + REACH_CHARS;
    else if (sighting === 3) this.thirdUntil = position + REACH_CHARS;
    if (position < this.firstUntil) return 1;
    if (position < this.secondUntil) return 2;
    return position < this.thirdUntil ? 3 : 1;
  }
}
