import { type Clock, sleep } from '@tidegate/shared/clock';

const POLL_MS = 20;

/** Resolves with whether the condition came true in time. It polls, which keeps drains out of the request path. */
export async function waitUntil(clock: Clock, deadlineMs: number, holds: () => boolean): Promise<boolean> {
  while (!holds()) {
    if (clock.monotonic() >= deadlineMs) return false;
    await sleep(clock, POLL_MS);
  }
  return true;
}

/** Waits for `work`, but no longer than `limitMs`. */
export function atMost(clock: Clock, limitMs: number, work: Promise<unknown>): Promise<void> {
  return new Promise((resolve) => {
    const cancel = clock.after(limitMs, resolve);
    const done = (): void => {
      cancel();
      resolve();
    };
    work.then(done, done);
  });
}
