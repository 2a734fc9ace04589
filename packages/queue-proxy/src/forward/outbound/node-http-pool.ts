import type { Agent, ClientRequest, IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { indexOfHeader, removeHeader, serializeHead, STREAMED, suitNodeHttp } from '../headers.ts';
import { MAX_HEAD_BYTES, UPSTREAM_IDLE_MS } from '../limits.ts';
import type { Transit, TunnelTransit } from '../transit.ts';
import { type Destination, dial, UploadSocket } from './dial.ts';
import { relayRequest } from './node-request.ts';

const http = process.getBuiltinModule('node:http');

/** For other methods, Node would announce a chunked body if a request says nothing of its length. */
const BODILESS_BY_DEFAULT = new Set(['GET', 'HEAD', 'DELETE', 'OPTIONS', 'TRACE', 'CONNECT']);

function joinSockets(
  transit: TunnelTransit,
  response: IncomingMessage,
  upstream: Socket,
  rest: Buffer,
): void {
  const { statusCode = 0, statusMessage, rawHeaders } = response;
  const agreed = statusCode < 300;
  if (!agreed) {
    removeHeader(rawHeaders, 'connection');
    rawHeaders.push('Connection', 'close');
  }
  transit.opened(statusCode, upstream);
  transit.socket.write(
    Buffer.concat([serializeHead(`HTTP/1.1 ${statusCode} ${statusMessage}`, rawHeaders), rest]),
  );
  upstream.allowHalfOpen = true;
  upstream.pipe(transit.socket);
  if (agreed) {
    transit.socket.pipe(upstream);
  } else {
    // Node hands over the socket even if a CONNECT is refused. Requests sent through it would escape admission.
    upstream.end();
    transit.socket.resume();
  }
}

/** Carries what undici cannot: streamed uploads, `Expect`, odd targets, and tunnels other than WebSockets. */
export class NodeHttpPool {
  private readonly destination: Destination;
  private readonly agent: Agent;

  constructor(destination: Destination) {
    this.destination = destination;
    this.agent = new http.Agent({ keepAlive: true, timeout: UPSTREAM_IDLE_MS, maxFreeSockets: Infinity });
    Object.assign(this.agent, { createConnection: this.connect });
  }

  send(transit: Transit): void {
    const connection = transit.retried ? { createConnection: this.connect } : { agent: this.agent };
    this.start(transit, connection);
  }

  tunnel(transit: TunnelTransit): void {
    const request = this.start(transit, { createConnection: () => dial(this.destination) });
    request?.on(transit.method === 'CONNECT' ? 'connect' : 'upgrade', joinSockets.bind(undefined, transit));
  }

  close(): void {
    this.agent.maxFreeSockets = 0;
    Object.assign(this.agent, { keepSocketAlive: () => false });
    for (const socket of Object.values(this.agent.freeSockets).flat()) socket?.destroy();
  }

  private readonly connect = (): Socket => dial(this.destination, new UploadSocket());

  private start(
    transit: Transit,
    connection: { agent: Agent } | { createConnection: () => Socket },
  ): ClientRequest | undefined {
    const { method, target: path } = transit;
    const { bodyBytes } = transit;
    const headers = suitNodeHttp([...transit.request.headers], bodyBytes === STREAMED);
    if (bodyBytes === 0 && !BODILESS_BY_DEFAULT.has(method) && indexOfHeader(headers, 'content-length') < 0) {
      headers.push('Content-Length', '0');
    }
    let request: ClientRequest;
    try {
      request = http.request({ ...connection, method, path, headers, maxHeaderSize: MAX_HEAD_BYTES });
    } catch (error) {
      transit.fail(error as Error, 'sent');
      return undefined;
    }
    relayRequest(request, transit);
    return request;
  }
}
