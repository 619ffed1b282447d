import { check, eventually } from "./checks.ts";

/** Idle connections close after 5 s, and a response that was dropped unread is let go within 30 s. */
const SETTLE_SECONDS = 45;
const kb = (bytes) => `${Math.round(bytes / 1024).toLocaleString("en-US")} KB`;

/** The gateway's vitals once it holds no more open than in `idle`, or when that has had its time. */
export async function settledVitals(gateway, idle) {
  let now;
  await eventually(async () => {
    now = await gateway.order("vitals");
    return now.error || (now.descriptors <= idle.descriptors && now.sockets <= idle.sockets);
  }, SETTLE_SECONDS);
  return now;
}

/** The heap is measured from `warm`, when code has been compiled and bounded caches have filled. */
export function checkGrowth({ idle, warm, last }, mostBytes) {
  check(`the heap is ${kb(warm.heapBytes)} halfway and ${kb(last.heapBytes)} at the end`, [
    !(last.heapBytes - warm.heapBytes <= mostBytes) && `it may grow by ${kb(mostBytes)}`,
  ]);
  check(`${last.descriptors} descriptors and ${last.sockets} connections are open at the end`, [
    !(last.descriptors <= idle.descriptors) && `${idle.descriptors} descriptors were before`,
    !(last.sockets <= idle.sockets) && `${idle.sockets} connections were before`,
  ]);
}
