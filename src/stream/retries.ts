export const DEFAULT_RETRIES = 1;

/** If the first cut was wrong, the second attempt gets twice as far, which turns the mistake into a delay. */
export const LEASH_PER_RETRY = 2;
