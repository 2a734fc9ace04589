import { Counter, type Registry } from '@tidegate/shared/metrics';

export interface LocalMetrics {
  restarts: Counter<'process'>;
  droppedLines: Counter;
}

export function createLocalMetrics(registry: Registry): LocalMetrics {
  const restarts = new Counter({
    name: 'tidegate_local_restarts_total',
    help: 'Processes that ended unasked or never listened, and were started again.',
    labelNames: ['process'],
    registers: [registry],
  });
  for (const process of ['app', 'sidecar', 'activator']) restarts.inc({ process }, 0);
  const droppedLines = new Counter({
    name: 'tidegate_local_dropped_log_lines_total',
    help: 'Log lines dropped because standard output was not being read fast enough.',
    registers: [registry],
  });
  return { restarts, droppedLines };
}
