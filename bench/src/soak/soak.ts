// Sleep and wake cycles, with POSTs aimed at the moments around each scale-down.
import { Agent } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { app, call, type Namespace, until } from '../../../e2e/support/index.ts';
import { untilAsleep } from '../../../e2e/support/observe.ts';
import type { Scope } from './scope.ts';

const POSTS_PER_VOLLEY = 4;
const VOLLEY_SPREAD_MS = 400;
/** The share of volleys sent before zero is written. These call the sleep off, or just fail to. */
const EARLY_SHARE = 0.25;

/** The app's pods do not last, so each tells a witness of every request before answering it. */
const REPORTING_APP = `
  require('node:http').createServer((request, response) => {
    request.resume();
    require('node:http').get(process.env.WITNESS + request.url, (seen) => seen.resume().on('end', () => response.end()));
  }).listen(8080);
  process.on('SIGTERM', () => process.exit());`;

export interface SoakOptions {
  cycles: number;
  services: number;
  quietMs: number;
}

export interface SoakResult {
  cycles: number;
  posts: number;
  /** By when they were sent, relative to the write of zero. */
  volleys: { before: number; withinOneSecond: number; later: number };
  failures: string[];
  duplicates: string[];
}

export async function soak(scope: Scope, namespace: Namespace, options: SoakOptions): Promise<SoakResult> {
  await namespace.apply(app('witness'));
  const witness = await namespace.untilServing('witness');
  const names = Array.from({ length: options.services }, (_, index) => `soak-${index}`);
  const settings = { window: '6s', 'drain-quiet-period': `${options.quietMs}ms` };
  const container = { command: ['node', '-e', REPORTING_APP] };
  await namespace.apply(
    names.flatMap((name) => app(name, { replicas: 0, settings, container, env: { WITNESS: witness } })),
  );

  const result: SoakResult = {
    cycles: 0,
    posts: 0,
    volleys: { before: 0, withinOneSecond: 0, later: 0 },
    failures: [],
    duplicates: [],
  };
  await Promise.all(names.map((name) => cycle(scope, namespace, name, options, result)));

  const { ids } = JSON.parse((await call(`${witness}/stats`)).body) as { ids: string[] };
  result.duplicates = ids.filter((id, index) => ids.indexOf(id) !== index);
  const unseen = result.posts - result.failures.length - new Set(ids).size;
  if (unseen > 0) result.failures.push(`${unseen} requests were answered without reaching the app`);
  return result;
}

async function cycle(
  scope: Scope,
  namespace: Namespace,
  name: string,
  options: SoakOptions,
  result: SoakResult,
): Promise<void> {
  const url = await untilAsleep(namespace, name);
  const counts = await namespace.watchReplicas(scope, name);
  const agent = new Agent({ keepAlive: true });
  scope.teardown(() => agent.destroy());
  const sleeps = (): number => counts.filter((count) => count === 0).length;
  await volley(url, agent, result);

  let idleToZeroMs: number | undefined;
  // A cycle is counted as it begins, so that the Services together make exactly the number asked for.
  while (result.cycles < options.cycles) {
    result.cycles += 1;
    if (idleToZeroMs !== undefined && Math.random() < EARLY_SHARE) {
      await sleep(idleToZeroMs - Math.random() * 1500);
      result.volleys[counts.at(-1) === 0 ? 'withinOneSecond' : 'before'] += 1;
      await volley(url, agent, result);
    }
    const [idleSinceMs, sleptBefore] = [performance.now(), sleeps()];
    await until(`${name} to sleep`, () => sleeps() > sleptBefore, { everyMs: 5, timeoutMs: 180_000 });
    idleToZeroMs = performance.now() - idleSinceMs;
    // Densest just after the write, and reaching past the end of the drain.
    const delayMs = Math.random() ** 2 * (options.quietMs + 3000);
    await sleep(delayMs);
    result.volleys[delayMs < 1000 ? 'withinOneSecond' : 'later'] += 1;
    await volley(url, agent, result);
  }
}

/** Half of the requests use kept connections, which lead to whoever answered last time. */
async function volley(url: string, kept: Agent, result: SoakResult): Promise<void> {
  const post = async (index: number): Promise<void> => {
    await sleep(index === 0 ? 0 : Math.random() * VOLLEY_SPREAD_MS);
    const id = (result.posts += 1);
    const outcome = await call(`${url}/?id=${id}`, {
      method: 'POST',
      body: `order ${id}`,
      agent: index % 2 === 1 && kept,
    }).then(({ status, body }) => (status === 200 ? null : `status ${status} ${body}`), String);
    if (outcome) result.failures.push(`${new Date().toISOString()} ${url} request ${id}: ${outcome}`);
  };
  await Promise.all(Array.from({ length: POSTS_PER_VOLLEY }, (_, index) => post(index)));
}
