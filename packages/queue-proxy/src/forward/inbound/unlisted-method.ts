import type { Socket } from 'node:net';
import { Duplex } from 'node:stream';

// Node's parser knows a fixed list of methods, but an app may take any, such as BAN or VERSION-CONTROL.
// Such a request is parsed afresh under a listed name, and goes upstream under its own.

const STAND_IN = Buffer.from('POST');
const METHOD_AND_TARGET = /^([\w!#$%&'*+.^`|~-]{1,64}) (?:[/*]|https?:)/;

export interface ParseError extends NodeJS.ErrnoException {
  rawPacket?: Buffer;
  bytesParsed?: number;
}

/** The method, if it alone is what the parser refused. */
export function unlistedMethod({ code, rawPacket, bytesParsed = Infinity }: ParseError): string | undefined {
  if (code !== 'HPE_INVALID_METHOD') return undefined;
  const method = METHOD_AND_TARGET.exec(rawPacket?.toString('latin1', 0, 80) ?? '')?.[1];
  return method !== undefined && bytesParsed <= method.length + 1 ? method : undefined;
}

/** A parser cannot go on after an error. Returns the rest of the connection as a stream for a new one. */
export function withStandInMethod(socket: Socket, afterMethod: Buffer): Duplex {
  const stream = new Duplex({
    read: () => void socket.resume(),
    write: (chunk: Buffer, _encoding, callback) => void socket.write(chunk, () => callback()),
    final: () => socket.destroySoon(),
    defaultEncoding: 'latin1',
  });
  stream.push(Buffer.concat([STAND_IN, afterMethod]));
  stream.on('drain', () => socket.emit('drain'));
  socket.removeAllListeners('data');
  socket.on('data', (chunk: Buffer) => stream.push(chunk) || socket.pause());
  socket.once('close', () => stream.destroy());
  return stream;
}
