// The process under test: the production engine, intake, token checks and metrics, without the watch caches.
import type { AddressInfo } from 'node:net';
import { every, sleep, systemClock as clock } from '@tidegate/shared/clock';
import { createLogger } from '@tidegate/shared/log';
import { Registry } from '@tidegate/shared/metrics';
import { settingsOf } from '@tidegate/shared/settings';
import { Engine } from '../../../packages/autoscaler/src/engine/engine.ts';
import { keepHeapTight } from '../../../packages/autoscaler/src/engine/heap.ts';
import type { Authenticate, ServiceSpec } from '../../../packages/autoscaler/src/engine/types.ts';
import { createReportServer } from '../../../packages/autoscaler/src/intake/report-server.ts';
import { createAuthenticator } from '../../../packages/autoscaler/src/kubernetes/token-review.ts';
import { ACTIVATOR_IDS, APP_PORT, podIds, preciseNowMs, serveParent, type Times } from './fleet.ts';
import { createReviewer, splitToken } from './tokens.ts';

const SCRAPE_PERIOD_MS = 15_000;
const RECOVERY_LIMIT_MS = 120_000;

keepHeapTight();
const log = createLogger('autoscaler', 'warn');
const registry = new Registry();
const engine = new Engine({ clock, log, registry, secret: 'benchmark' });

function specOf(service: number, policy: string): ServiceSpec {
  const pods = podIds(service).map((id) => ({
    id,
    name: id,
    address: '127.0.0.1',
    phase: 'ready' as const,
    hasSidecar: true,
    createdAtMs: 0,
    appPorts: { http: APP_PORT },
  }));
  return {
    namespace: 'bench',
    name: String(service),
    settings: settingsOf({ target: 10, policy }),
    origins: {},
    workload: `Deployment/${service}`,
    replicas: pods.length,
    isNew: false,
    pods,
    activatorPorts: { http: 20_000 + service },
    activatorInPath: false,
    warnings: [],
  };
}

export const calls = serveParent({
  async start(options: {
    services: number;
    policy: string;
    port: number;
    apiServer: boolean;
  }): Promise<number> {
    const check = createAuthenticator({
      review: createReviewer(options.apiServer),
      activatorAccount: '',
      clock,
      registry,
    });
    const authenticate: Authenticate = async (text) => {
      const { id, token } = splitToken(text);
      return (await check(token)) && { id, role: ACTIVATOR_IDS.includes(id) ? 'activator' : 'sidecar' };
    };
    for (let service = 0; service < options.services; service++)
      engine.declare(specOf(service, options.policy));
    engine.setActivators(ACTIVATOR_IDS.map((id) => ({ id, address: '127.0.0.1', ready: true })));
    engine.markSynced();
    engine.start();
    every(clock, SCRAPE_PERIOD_MS, () => void registry.metrics());
    const server = await createReportServer({ engine, authenticate, clock, log, registry });
    await server.listen({ host: '127.0.0.1', port: options.port, backlog: 4096 });
    return (server.server.address() as AddressInfo).port;
  },

  /** Seconds until every Service has had a whole second of reports, or null at the limit. */
  async recover(): Promise<number | null> {
    const startMs = clock.monotonic();
    while (engine.summaries().some(({ concurrency }) => concurrency === null)) {
      if (clock.monotonic() - startMs > RECOVERY_LIMIT_MS) return null;
      await sleep(clock, 250);
    }
    return (clock.monotonic() - startMs) / 1000;
  },

  async measure(seconds: number): Promise<{ cpuShare: number; peakRssMib: number; decidedAt: Times }> {
    const decidedAt: Times = {};
    engine.on('decision', (key, { atMs }) => {
      (decidedAt[Math.floor(atMs / 1000) - 1] ??= [])[Number(key.split('/')[1])] ??= preciseNowMs();
    });
    const [startMs, startCpu] = [clock.monotonic(), process.cpuUsage()];
    await sleep(clock, seconds * 1000);
    const { user, system } = process.cpuUsage(startCpu);
    const cpuShare = (user + system) / 1000 / (clock.monotonic() - startMs);
    return { cpuShare, peakRssMib: process.resourceUsage().maxRSS / 1024, decidedAt };
  },
});
