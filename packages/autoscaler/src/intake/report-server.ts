import { type IncomingMessage, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import { type Clock, every } from '@tidegate/shared/clock';
import { messageOf } from '@tidegate/shared/errors';
import type { Logger } from '@tidegate/shared/log';
import type { Registry } from '@tidegate/shared/metrics';
import { MAX_MESSAGE_BYTES, type Redirect, REPORT_PATH } from '@tidegate/shared/protocol';
import fastify, { type FastifyInstance } from 'fastify';
import { WebSocketServer } from 'ws';
import type { Authenticate, Identity, SourcePort } from '../engine/types.ts';
import { Connection } from './connection.ts';
import { createIntakeMetrics } from './metrics.ts';

const MAX_CONNECTIONS = 200_000;
const REDIRECT_LINGER_MS = 1000;

export interface ReportServerOptions {
  engine: SourcePort;
  authenticate: Authenticate;
  /** Who takes reports now: this process, another at `url`, or nobody yet. */
  leader?: () => 'self' | { url: string } | null;
  clock: Clock;
  log: Logger;
  registry: Registry;
}

/** Where sidecars and activators connect. */
export async function createReportServer(options: ReportServerOptions): Promise<FastifyInstance> {
  const { engine, authenticate, leader = () => 'self', clock, log, registry } = options;
  const metrics = createIntakeMetrics(registry);
  const context = { engine, clock, metrics };
  const connections = new Set<Connection>();
  // A server for each role, because the size limit must hold before a message is buffered.
  const servers = {
    sidecar: new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES.sidecar }),
    activator: new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES.activator }),
  };

  function redirect(request: IncomingMessage, socket: Duplex, head: Buffer, url: string): void {
    servers.sidecar.handleUpgrade(request, socket, head, (webSocket) => {
      webSocket.on('error', () => webSocket.terminate());
      webSocket.once(
        'close',
        clock.after(REDIRECT_LINGER_MS, () => webSocket.terminate()),
      );
      webSocket.send(JSON.stringify({ type: 'redirect', url } satisfies Redirect));
      webSocket.close();
    });
  }

  function accept(request: IncomingMessage, socket: Duplex, head: Buffer, identity: Identity): void {
    const address = (request.socket.remoteAddress ?? '').replace(/^::ffff:/, '');
    servers[identity.role].handleUpgrade(request, socket, head, (webSocket) => {
      const connection = new Connection(webSocket, identity, address, context);
      connections.add(connection);
      webSocket.once('close', () => connections.delete(connection));
    });
  }

  async function upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    socket.on('error', () => socket.destroy());
    if (request.url !== REPORT_PATH) return refuse(socket, 404);
    const destination = leader();
    if (destination === null) return refuse(socket, 503);
    if (destination !== 'self') return redirect(request, socket, head, destination.url);

    const token = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
    try {
      const identity = token === undefined ? null : await authenticate(token);
      if (identity) return accept(request, socket, head, identity);
      metrics.refuse('unauthenticated');
      refuse(socket, 401);
    } catch (error) {
      log.debug({ cause: messageOf(error) }, 'could not check a token');
      metrics.refuse('check-failed');
      refuse(socket, 503);
    }
  }

  const app = fastify({ forceCloseConnections: true, requestTimeout: 10_000, connectionTimeout: 60_000 });
  app.server.maxConnections = MAX_CONNECTIONS;
  app.server.on('drop', () => metrics.refuse('too-many-connections'));
  app.server.on('upgrade', (request, socket, head) => void upgrade(request, socket, head));
  app.get(REPORT_PATH, (_request, reply) => reply.code(426).header('upgrade', 'websocket').send());

  let stopTicking = (): void => {};
  app.addHook('onListen', async () => {
    stopTicking = every(clock, 1000, () => connections.forEach((connection) => connection.tick()));
  });
  app.addHook('preClose', async () => {
    stopTicking();
    for (const server of Object.values(servers)) {
      server.close();
      for (const webSocket of server.clients) webSocket.terminate();
    }
  });
  return app;
}

function refuse(socket: Duplex, status: number): void {
  const response = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`;
  socket.end(response, () => socket.destroy());
}
