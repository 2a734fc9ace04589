import { sleep, systemClock as clock } from '@tidegate/shared/clock';
import type { Logger } from '@tidegate/shared/log';
import { Registry } from '@tidegate/shared/metrics';
import fastify from 'fastify';
import { createAdminServer } from '../../api/admin-server.ts';
import { registerMonitoringRoutes } from '../../api/monitoring-routes.ts';
import { Engine } from '../../engine/engine.ts';
import { createReportServer } from '../../intake/report-server.ts';
import { createSignals } from '../../signals/index.ts';
import { metricsApiUsage } from '../../signals/usage/metrics-api.ts';
import { ClusterCache, KubeClient, loadKubeConfig } from '../api/index.ts';
import { Controller } from '../controller/controller.ts';
import { CredentialKeeper } from '../credentials/keeper.ts';
import { activatorAccount, AUTOSCALER_PORTS } from '../installation.ts';
import { AUTOSCALER_ADMIN_PORT } from '../names.ts';
import { createAuthenticator, tokenReviewer } from '../token-review.ts';
import { ApiServerPorts } from './api-server-ports.ts';
import { Leadership } from './leadership.ts';
import type { ReplicaOptions } from './options.ts';

/** Writes under way get this long to finish before the Lease is handed on. */
const CONTROLLER_STOP_MS = 500;
/** The API server goes on sending reviews until the pod's removal from the Service has reached it. */
const WEBHOOK_LINGER_MS = 3000;
/** Every source connects at once after a change of leader. */
const REPORT_BACKLOG = 4096;

/** Runs one autoscaler replica until it is told to stop or loses the Lease to another. */
export async function runReplica(options: ReplicaOptions, log: Logger): Promise<void> {
  const { installation, namespaces, defaults } = options;
  const registry = new Registry();
  const config = loadKubeConfig();
  const client = new KubeClient({ config, clock });
  const context = { options, client, clock, log, registry };

  const credentials = new CredentialKeeper({ ...context, ...options });
  const secret = await credentials.load();

  let finish = (): void => {};
  const finished = new Promise<void>((resolve) => (finish = resolve));
  process.once('SIGTERM', finish).once('SIGINT', finish);

  const leadership: Leadership = new Leadership(context, {
    onElected() {
      engine.start();
      void controller.start();
    },
    onDeposed: finish,
  });
  const leaderClient = new KubeClient({
    config,
    clock,
    registry,
    mayWrite: () => leadership.election.mayWrite,
  });
  const cache = new ClusterCache({ client: leaderClient, clock, log, registry }, namespaces);
  const usage = metricsApiUsage({ client, podByUid: (uid) => cache.podByUid(uid), clock });
  const signals = createSignals({ sources: options.sources, usage, clock, log, registry });
  const engine = new Engine({ clock, log, registry, secret, signals });
  const controller = new Controller({
    ...installation,
    client: leaderClient,
    cache,
    engine,
    namespaces,
    defaults,
    clock,
    log,
    registry,
  });

  const authenticate = createAuthenticator({
    review: tokenReviewer(client),
    activatorAccount: activatorAccount(installation),
    clock,
    registry,
  });
  const isReady = (): boolean => credentials.isServing && cache.isSynced;
  const reports = await createReportServer({
    engine,
    authenticate,
    leader: () => leadership.destination(),
    clock,
    log,
    registry,
  });
  const admin = await createAdminServer({ engine, registry, log, isReady });
  const monitoring = fastify({ forceCloseConnections: true, requestTimeout: 10_000 });
  registerMonitoringRoutes(monitoring, { registry, isReady });
  const apiServerPorts = new ApiServerPorts(context, cache, engine);

  const host = options.self.address.includes(':') ? '::' : '0.0.0.0';
  await reports.listen({ host, port: AUTOSCALER_PORTS.report, backlog: REPORT_BACKLOG });
  await admin.listen({ host: '127.0.0.1', port: AUTOSCALER_ADMIN_PORT });
  await monitoring.listen({ host, port: AUTOSCALER_PORTS.monitoring });
  await apiServerPorts.listen(host);
  cache.start();
  credentials.start((certificate, caBundle) => apiServerPorts.use(certificate, caBundle));
  // Only a replica that can decide at once should stand.
  await Promise.race([cache.synced.then(() => leadership.election.start()), finished]);
  await finished;

  log.info('stopping');
  await Promise.race([controller.stop(), sleep(clock, CONTROLLER_STOP_MS)]);
  engine.stop();
  await Promise.all([leadership.resign(), reports.close()]);
  await sleep(clock, WEBHOOK_LINGER_MS);
  credentials.stop();
  cache.stop();
  await Promise.all([apiServerPorts.close(), admin.close(), monitoring.close()]);
  client.close();
  leaderClient.close();
}
