import type { Socket } from 'node:net';
import { Duplex } from 'node:stream';

// Node's parser refuses methods that are not on its list, such as BAN, and targets that are not ASCII. Many apps
// take both. Such a request is parsed afresh with a plain first line, and goes upstream with its own.

const { METHODS } = process.getBuiltinModule('node:http');

const METHOD_AND_TARGET =
  /^([\w!#$%&'*+.^`|~-]{1,64}) ((?:[/*]|https?:)[\x21-\x7e\x80-\xff]*)(?= HTTP\/1\.[01]\r\n)/;

export interface ParseError extends NodeJS.ErrnoException {
  rawPacket?: Buffer;
  bytesParsed?: number;
}

export interface OddRequestLine {
  method: string;
  target: string;
  /** The packet with the plain line in its place. */
  standIn: Buffer;
}

/** The first line of the packet, if that is valid HTTP and is what the parser refused. */
export function oddRequestLine({
  code,
  rawPacket,
  bytesParsed = Infinity,
}: ParseError): OddRequestLine | undefined {
  if (!rawPacket || (code !== 'HPE_INVALID_METHOD' && code !== 'HPE_INVALID_URL')) return undefined;
  const [line, method, target] = METHOD_AND_TARGET.exec(rawPacket.toString('latin1')) ?? [];
  if (!line || !method || !target || bytesParsed > line.length) return undefined;
  const plain = `${METHODS.includes(method) ? method : 'POST'} /`;
  return { method, target, standIn: Buffer.concat([Buffer.from(plain), rawPacket.subarray(line.length)]) };
}

/** A parser cannot go on after an error. Returns the rest of the connection as a stream for a new one. */
export function restartWith(socket: Socket, packet: Buffer): Duplex {
  const stream = new Duplex({
    read: () => void socket.resume(),
    write: (chunk: Buffer, _encoding, callback) => void socket.write(chunk, () => callback()),
    final: () => socket.destroySoon(),
    defaultEncoding: 'latin1',
  });
  stream.push(packet);
  stream.on('drain', () => socket.emit('drain'));
  socket.removeAllListeners('data');
  socket.on('data', (chunk: Buffer) => stream.push(chunk) || socket.pause());
  socket.once('close', () => stream.destroy());
  return stream;
}
