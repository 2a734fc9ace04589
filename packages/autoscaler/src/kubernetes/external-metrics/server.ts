import type { Server } from 'node:https';
import type { TLSSocket } from 'node:tls';
import type { Clock } from '@tidegate/shared/clock';
import fastify, { type FastifyInstance } from 'fastify';
import { CONFIG_MAPS, type KubeClient, type KubeConfigMap, pathOf } from '../api/index.ts';
import type { Certificate } from '../credentials/certificates.ts';
import { refuse, registerMetricRoutes, type Timelines } from './routes.ts';

/** The client certificates that the API server's aggregation layer may present. */
export interface Aggregator {
  ca: string;
  /** Empty allows any name. */
  names: string[];
}

export async function readAggregator(client: KubeClient): Promise<Aggregator> {
  const { data } = await client.get<KubeConfigMap>(
    pathOf(CONFIG_MAPS, 'kube-system', 'extension-apiserver-authentication'),
  );
  const ca = data?.['requestheader-client-ca-file'];
  if (!ca)
    throw new Error('the API server has no aggregation layer: --requestheader-client-ca-file is not set');
  return { ca, names: (JSON.parse(data['requestheader-allowed-names'] ?? '[]') as string[] | null) ?? [] };
}

/** Serves only the API server, which has already checked its own caller's permissions. */
export class ExternalMetricsServer {
  readonly app: FastifyInstance<Server>;
  #names: readonly string[] = [];

  constructor(engine: Timelines, clock: Clock) {
    const https = { requestCert: true, rejectUnauthorized: false };
    this.app = fastify({ https, forceCloseConnections: true, requestTimeout: 10_000 });
    this.app.addHook('onRequest', async (request, reply) =>
      this.#isAggregator(request.socket as TLSSocket)
        ? undefined
        : refuse(reply, 401, "only the API server's aggregation layer is served"),
    );
    registerMetricRoutes(this.app, engine, () => clock.now());
  }

  secure({ cert, key }: Certificate, { ca, names }: Aggregator): void {
    this.app.server.setSecureContext({ cert, key, ca });
    this.#names = names;
  }

  #isAggregator(socket: TLSSocket): boolean {
    const name = socket.authorized ? socket.getPeerCertificate().subject?.CN : undefined;
    return typeof name === 'string' && (this.#names.length === 0 || this.#names.includes(name));
  }
}
