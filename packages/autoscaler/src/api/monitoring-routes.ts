import type { Registry } from '@tidegate/shared/metrics';
import type { FastifyInstance } from 'fastify';
import Type from 'typebox';

export interface MonitoringOptions {
  registry: Registry;
  isReady?: () => boolean;
}

export function registerMonitoringRoutes(
  app: FastifyInstance,
  { registry, isReady = () => true }: MonitoringOptions,
): void {
  const schema = (summary: string, ...statuses: number[]): object => ({
    summary,
    produces: ['text/plain'],
    response: Object.fromEntries(statuses.map((status) => [status, Type.String()])),
  });
  app.get('/healthz', { schema: schema('Whether the process is alive', 200) }, () => 'ok\n');
  app.get('/readyz', { schema: schema('Whether it is ready for work', 200, 503) }, (_request, reply) =>
    isReady() ? 'ok\n' : reply.code(503).send('not ready\n'),
  );
  app.get('/metrics', { schema: schema('Prometheus metrics', 200) }, async (_request, reply) =>
    reply.type(registry.contentType).send(await registry.metrics()),
  );
}
