import type { Socket } from 'node:net';

const HTTP2_PREFACE = Buffer.from('PRI * HTTP/2.0\r\n');

/** Reads just enough to tell the protocol, puts it back, and leaves the socket paused. */
export function sniff(socket: Socket, onProtocol: (protocol: 'http1' | 'http2') => void): void {
  let seen: Buffer | undefined;
  const onEnd = (): void => void socket.destroy();
  const onData = (chunk: Buffer): void => {
    seen = seen ? Buffer.concat([seen, chunk]) : chunk;
    const length = Math.min(seen.length, HTTP2_PREFACE.length);
    const matches = HTTP2_PREFACE.compare(seen, 0, length, 0, length) === 0;
    if (matches && length < HTTP2_PREFACE.length) return;
    socket.off('data', onData).off('end', onEnd).pause().unshift(seen);
    onProtocol(matches ? 'http2' : 'http1');
  };
  socket.on('data', onData).on('end', onEnd);
}
