import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { headerValue, indexOfHeader, removeHeader, serializeHead } from '../headers.ts';
import { HOP_HEADER_BYTES, MAX_HEAD_BYTES } from '../limits.ts';
import type { Connection, Door } from './door.ts';
import { Http1Connection } from './http1-connection.ts';
import { oddRequestLine, type ParseError, restartWith } from './odd-request-line.ts';
import { TunnelExchange } from './tunnel-exchange.ts';

const { createServer } = process.getBuiltinModule('node:http');

/** A server may ignore an offer to upgrade. After h2c we could not count requests, and chunks would need parsing. */
function isIgnoredOffer({ method, rawHeaders }: IncomingMessage): boolean {
  if (method === 'CONNECT') return false;
  const offersH2c = /(?:^|,)\s*h2c?\s*(?:,|$)/i.test(headerValue(rawHeaders, 'upgrade') ?? '');
  return offersH2c || indexOfHeader(rawHeaders, 'transfer-encoding') >= 0;
}

/** Returns a function that serves HTTP/1 on a socket. */
export function createHttp1Server(door: Door): (socket: Socket) => Connection {
  const connections = new WeakMap<Duplex, Http1Connection>();
  const server = createServer({
    maxHeaderSize: MAX_HEAD_BYTES + (door.internal ? HOP_HEADER_BYTES : 0),
    requireHostHeader: false,
    headersTimeout: 0,
    keepAliveTimeout: 0,
    requestTimeout: 0,
  });
  server.maxHeadersCount = 0;
  // Without this, Node drops the response to a client that has closed its sending side.
  Object.assign(server, { httpAllowHalfOpen: true });

  function onRequest(incoming: IncomingMessage, response: ServerResponse): void {
    connections.get(incoming.socket)?.request(incoming, response);
  }

  function onUpgrade(incoming: IncomingMessage, socket: Duplex, rest: Buffer): void {
    const connection = connections.get(socket);
    // A request with an odd first line has no socket of its own to hand over.
    if (connection && connection.socket !== socket) return connection.parseFailed(400);
    connection?.inTurn(() => {
      if (!connection.accepts(incoming) || door.offerUpgrade(incoming, connection.socket, rest)) return;
      if (!isIgnoredOffer(incoming)) return connection.begin(new TunnelExchange(connection, incoming, rest));
      // Node has let go of the socket, so it gets it again, with the same request less the offer.
      const { method, url, httpVersion, rawHeaders } = incoming;
      removeHeader(rawHeaders, 'upgrade');
      socket.unshift(
        Buffer.concat([serializeHead(`${method} ${url} HTTP/${httpVersion}`, rawHeaders), rest]),
      );
      server.emit('connection', socket);
    });
  }

  function onClientError(error: ParseError, source: Duplex): void {
    const connection = connections.get(source);
    if (!connection) return void source.destroy();
    const line = source === connection.socket && !connection.busy ? oddRequestLine(error) : undefined;
    if (line) {
      const stream = restartWith(connection.socket, line.standIn);
      connections.set(stream, connection);
      connection.expectLast(line.method, line.target);
      return void server.emit('connection', stream);
    }
    const isParseError = error.code?.startsWith('HPE_') && error.code !== 'HPE_INVALID_EOF_STATE';
    if (isParseError) connection.parseFailed(error.code === 'HPE_HEADER_OVERFLOW' ? 431 : 400);
    else connection.socket.destroy();
  }

  server.on('request', onRequest).on('checkContinue', onRequest).on('checkExpectation', onRequest);
  server.on('upgrade', onUpgrade).on('connect', onUpgrade).on('clientError', onClientError);

  return (socket) => {
    const connection = new Http1Connection(door, socket);
    connections.set(socket, connection);
    server.emit('connection', socket);
    socket.resume();
    return connection;
  };
}
