import { serviceKey } from '@tidegate/shared/protocol';
import type { FastifyInstance, FastifyReply } from 'fastify';
import type { Server } from 'node:https';
import type { Engine } from '../../engine/engine.ts';

const API_VERSION = 'external.metrics.k8s.io/v1beta1';
/** An HPA looks every 15 s, so this average leaves no second out. */
const WINDOW_SECONDS = 15;
const COLUMNS = new Map<string, 'concurrency' | 'rps'>([
  ['tidegate-concurrency', 'concurrency'],
  ['tidegate-rps', 'rps'],
]);
const SERVICE_SELECTOR = /^service==?([a-z0-9-]{1,63})$/;

export type Timelines = Pick<Engine, 'timeline'>;

/** Answers as the API server does, so that an HPA's Events show the message. */
export function refuse(reply: FastifyReply, code: number, message: string): unknown {
  return reply.code(code).send({ apiVersion: 'v1', kind: 'Status', status: 'Failure', code, message });
}

export function registerMetricRoutes(
  app: FastifyInstance<Server>,
  engine: Timelines,
  nowMs: () => number,
): void {
  app.get(`/apis/${API_VERSION}`, () => ({
    apiVersion: 'v1',
    kind: 'APIResourceList',
    groupVersion: API_VERSION,
    resources: [...COLUMNS.keys()].map((name) => ({
      name,
      singularName: '',
      namespaced: true,
      kind: 'ExternalMetricValueList',
      verbs: ['get'],
    })),
  }));

  app.get<{ Params: { namespace: string; metric: string }; Querystring: { labelSelector?: unknown } }>(
    `/apis/${API_VERSION}/namespaces/:namespace/:metric`,
    ({ params: { namespace, metric }, query }, reply) => {
      const column = COLUMNS.get(metric);
      if (!column) return refuse(reply, 404, `the metrics are ${[...COLUMNS.keys()].join(' and ')}`);
      const name = SERVICE_SELECTOR.exec(String(query.labelSelector))?.[1];
      if (!name) return refuse(reply, 400, 'the selector must be service=NAME');
      const key = serviceKey({ namespace, name });
      const timeline = engine.timeline(key, Math.floor(nowMs() / 1000) - WINDOW_SECONDS);
      if (!timeline) return refuse(reply, 404, `Tidegate does not manage the Service ${key}`);

      // An HPA holds its count on an error, but would scale down on a zero.
      const known = timeline[column].filter((value) => value !== null);
      if (typeof timeline[column].at(-1) !== 'number')
        return refuse(reply, 503, `the load of ${key} is unknown`);
      const average = known.reduce((sum, value) => sum + value, 0) / known.length;
      const item = {
        metricName: metric,
        metricLabels: { service: name },
        timestamp: new Date(nowMs()).toISOString(),
        window: known.length,
        value: `${Math.round(average * 1000)}m`,
      };
      return { apiVersion: API_VERSION, kind: 'ExternalMetricValueList', metadata: {}, items: [item] };
    },
  );
}
