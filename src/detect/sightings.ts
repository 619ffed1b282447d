// A slot holds 12 bits of the hash, a count of 4 bits, and 16 bits of the last position, in steps of 8 characters.
const TAG_SHIFT = 20;
const COUNT_SHIFT = 16;
const MOST = 15;
const PLACE_MASK = 0xffff;
const STEP_BITS = 3;

/**
 * Counts hashes in fixed memory. A hash may sit in either of two slots, and the one seen longer ago gives way. What is
 * forgotten looks new, so a full table errs toward letting text pass.
 */
export class Sightings {
  /** How many characters before the latest sighting the previous one came, if there was one. */
  distance = 0;
  private readonly slots: Int32Array;
  private readonly shift: number;

  /** Has 2 ** `bits` slots of four bytes. */
  constructor(bits: number) {
    this.slots = new Int32Array(2 ** bits);
    this.shift = 32 - bits;
  }

  /** Says which sighting this is: 1 for the first, up to 15. */
  add(hash: number, position = 0): number {
    const { slots } = this;
    const mixed = hash ^ (hash >>> 16);
    const index = (Math.imul(mixed, 0x85ebca6b) >>> this.shift) & ~1;
    const tag = Math.imul(mixed, 0xc2b2ae35) >>> TAG_SHIFT;
    let slot = slots[index] as number;
    if (slot >>> TAG_SHIFT !== tag) {
      const older = slots[index + 1] as number;
      slots[index + 1] = slot;
      slot = older >>> TAG_SHIFT === tag ? older : 0;
    }
    const place = (position >>> STEP_BITS) & PLACE_MASK;
    const count = Math.min(((slot >>> COUNT_SHIFT) & MOST) + 1, MOST);
    this.distance = ((place - slot) & PLACE_MASK) << STEP_BITS;
    slots[index] = (tag << TAG_SHIFT) | (count << COUNT_SHIFT) | place;
    return count;
  }
}
