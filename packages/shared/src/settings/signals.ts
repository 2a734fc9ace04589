import { type Amount, amount } from './amount.ts';
import { optional, setting } from './declare.ts';
import { type MetricName, METRICS } from './metrics.ts';
import { choice, listOf, matching, type ValueType } from './value-types.ts';

export interface ExtraMetric {
  metric: MetricName;
  target: Amount;
}

const extraMetric: ValueType<ExtraMetric> = {
  allowed: `METRIC=TARGET, such as cpu=80% or rps=600/min, where METRIC is ${choice(METRICS).allowed}`,
  parse(text) {
    const [, name = '', value = ''] = /^(\w+)\s*[=:]\s*(.*)$/.exec(text) ?? [];
    const metric = choice(METRICS).parse(name);
    const target = amount(0.01).parse(value);
    return metric && target && { metric, target };
  },
  format: ({ metric, target }) => `${metric}=${target.text}`,
};

export const sourceName = matching(
  /^[a-z0-9][a-z0-9-]{0,62}$/,
  'the name of a source that the operator configured (lower-case letters, digits and hyphens), not an address',
);

export const signalSettings = {
  extraMetrics: setting(
    'extra-metrics',
    listOf(extraMetric, METRICS.length),
    '',
    'More metrics, each with its own target, such as cpu=80%,rps=600/min. The largest count wins.',
  ),
  query: optional(
    'query',
    matching(/\S/, 'a PromQL query'),
    "For the prometheus metric: a PromQL query that gives one number, the Service's total.",
  ),
  queue: optional(
    'queue',
    // URLs drop the path segments `.` and `..`, which would ask the broker for something else.
    matching(/^(?!\.\.?$)\P{C}{1,255}$/u, 'the name of a queue, of at most 255 characters'),
    'For the rabbitmq metric: the queue whose ready and unacknowledged messages are counted.',
  ),
  prometheusSource: optional(
    'prometheus-source',
    sourceName,
    "Which of the operator's Prometheus servers to ask. Default: the one named default, or the only one.",
  ),
  rabbitmqSource: optional(
    'rabbitmq-source',
    sourceName,
    "Which of the operator's RabbitMQ brokers to ask. Default: the one named default, or the only one.",
  ),
};
