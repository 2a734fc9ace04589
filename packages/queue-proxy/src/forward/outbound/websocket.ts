import type { ClientRequest, IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import httpProxy from 'http-proxy';
import { suitNodeHttp, toPairs, toRecord } from '../headers.ts';
import { MAX_HEAD_BYTES } from '../limits.ts';
import type { TunnelTransit } from '../transit.ts';
import { type Destination, dial } from './dial.ts';
import { relayRequest } from './node-request.ts';

const { Agent } = process.getBuiltinModule('node:http');

/** http-proxy would tidy the real target and lower-case the real headers, so it starts from this one. */
const BLANK_HANDSHAKE = { method: 'GET', url: '/', headers: { upgrade: 'websocket' } } as IncomingMessage;

function fillHandshake(request: ClientRequest, transit: TunnelTransit): void {
  Object.assign(request, { path: transit.target, maxHeaderSize: MAX_HEAD_BYTES });
  for (const name of request.getHeaderNames()) request.removeHeader(name);
  for (const [name, value] of toPairs(suitNodeHttp([...transit.request.headers], false))) {
    request.appendHeader(name, value);
  }
}

/** Opens a WebSocket through http-proxy, which makes the handshake and joins the sockets. */
export function openWebSocket(destination: Destination, transit: TunnelTransit): void {
  const agent = Object.assign(new Agent(), { createConnection: () => dial(destination) });
  const proxy = httpProxy.createProxyServer({ target: destination.address, agent, toProxy: true });
  let handshake!: ClientRequest;
  proxy.on('proxyReqWs', (request) => fillHandshake((handshake = request), transit));
  proxy.on('error', () => {});
  proxy.ws(BLANK_HANDSHAKE, transit.socket, Buffer.alloc(0));

  // Its own listeners would corrupt a chunked refusal, and close the client without a 502.
  handshake.removeAllListeners('response').removeAllListeners('error');
  relayRequest(handshake, transit);
  handshake.prependListener('upgrade', (response: IncomingMessage, upstream: Socket) => {
    response.headers = toRecord(response.rawHeaders);
    transit.opened(101, upstream);
  });
}
