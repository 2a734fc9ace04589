import type { Socket } from 'node:net';
import type { Clock } from '@tidegate/shared/clock';

// A client that has left and one that has only finished sending (`nc -N`) look the same: both send a FIN.
// An unread upload hides even the FIN. Once we write, a client that has left answers with a reset.

const FIRST_CHECK_MS = 2;
const LONGEST_CHECK_MS = 500;

const START_OF_EVERY_RESPONSE = 'HTTP/1.1 ';

type Write = (data: string | Uint8Array, ...rest: unknown[]) => boolean;

/** Returns a function that writes one more byte of the next response early. The response then goes without those. */
export function earlyBytes(socket: Socket): () => void {
  const write = socket.write.bind(socket) as Write;
  let sent = 0;
  const writeTheRest: Write = (data, ...rest) => {
    if (data.length === 0) return write(data, ...rest);
    const remainder = data.slice(sent);
    sent = 0;
    socket.write = write;
    return write(remainder, ...rest);
  };
  return () => {
    if (sent === START_OF_EVERY_RESPONSE.length || !socket.writable) return;
    write(START_OF_EVERY_RESPONSE.charAt(sent++));
    socket.write = writeTheRest;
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
