export interface Recent<T> {
  get(key: string): T | undefined;
  set(key: string, value: T, weight?: number): void;
}

/** A map that drops what was used longest ago, once the weights of its values add up to more than `capacity`. */
export function createRecent<T>(capacity: number): Recent<T> {
  const entries = new Map<string, { value: T; weight: number }>();
  let total = 0;
  return {
    get(key) {
      const entry = entries.get(key);
      if (entry && entries.delete(key)) entries.set(key, entry);
      return entry?.value;
    },
    set(key, value, weight = 1) {
      total += weight - (entries.get(key)?.weight ?? 0);
      entries.delete(key);
      entries.set(key, { value, weight });
      for (const [oldest, entry] of entries) {
        if (total <= capacity) break;
        entries.delete(oldest);
        total -= entry.weight;
      }
    },
  };
}
