import type { Socket } from 'node:net';
import type { Clock } from '@tidegate/shared/clock';

// A client that has left and one that has only finished sending (`nc -N`) look the same: both send a FIN.
// They differ once we write, because the first answers with a reset.

const FIRST_CHECK_MS = 2;
const LONGEST_CHECK_MS = 500;

/** Writes the "H" with which every response begins, and leaves it out of the response when that comes. */
export function sendFirstByteEarly(socket: Socket): void {
  const write = socket.write.bind(socket) as (data: string | Uint8Array, ...rest: unknown[]) => boolean;
  write('H');
  socket.write = (data: string | Uint8Array, ...rest: unknown[]): boolean => {
    if (data.length === 0) return write(data, ...rest);
    socket.write = write;
    return write(data.slice(1), ...rest);
  };
}

/** Node learns of a reset only by reading or writing. On a socket that is not being read, an empty write finds it. */
export function watchForReset(socket: Socket, clock: Clock, isNeeded: () => boolean): void {
  const check = (delayMs: number): void => {
    if (!socket.writable || !isNeeded()) return;
    if (socket.writableLength === 0) socket.write('');
    clock.after(delayMs, () => check(Math.min(2 * delayMs, LONGEST_CHECK_MS)));
  };
  check(FIRST_CHECK_MS);
}
