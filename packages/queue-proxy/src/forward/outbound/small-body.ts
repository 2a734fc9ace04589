import type { Clock } from '@tidegate/shared/clock';
import type { Transit } from '../transit.ts';

/** Many clients write the head and the body separately. One that takes longer may be waiting for the app. */
const GATHER_MS = 10;

/** Moves the body into `transit.wholeBody` if all of it is here, or comes at once. Then calls `next`. */
export function gatherSmallBody(transit: Transit, clock: Clock, next: () => void): void {
  const { body } = transit;
  const take = (): boolean => {
    transit.wholeBody = (body.read(transit.bodyBytes) as Buffer | null) ?? undefined;
    return transit.wholeBody !== undefined;
  };

  let aborted = false;
  transit.abort = () => (aborted = true);
  // Node announces a request before it parses the body that came in the same packet.
  process.nextTick(() => {
    if (aborted) return;
    if (take()) return next();
    const stop = (): void => {
      cancel();
      body.off('readable', onReadable);
    };
    const proceed = (): void => {
      stop();
      next();
    };
    const onReadable = (): void => {
      if (take()) proceed();
    };
    const cancel = clock.after(GATHER_MS, proceed);
    body.on('readable', onReadable);
    transit.abort = stop;
  });
}
