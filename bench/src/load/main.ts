// Puts open-loop load on a real autoscaled app under each policy, and simulates the same load beside it.
import { parseArgs } from 'node:util';
import { POLICIES } from '@tidegate/shared/settings';
import { choice, integer, listOf, type ValueType } from '@tidegate/shared/settings/value-types';
import { RUN_DEFAULTS } from '../../../packages/autoscaler/src/local/defaults.ts';
import { readTrace } from '../../../packages/autoscaler/src/simulate/trace/read-trace.ts';
import { clusterTarget } from './cluster-target.ts';
import { measure, type Measurement } from './measure.ts';
import { report } from './report.ts';
import { scenarioOf, SCENARIOS } from './scenarios.ts';
import { localTarget } from './target.ts';

const USAGE = `Usage: pnpm bench:load [--cluster] [--scenarios ${SCENARIOS.join(',')}] [--trace FILE]
  [--policies standard,knative,adaptive] [--seconds 60] [--rate 40] [--ms 500] [--set NAME=VALUE]... [--out FOLDER]

Each scenario runs for --seconds under each policy. replay needs --trace. --cluster uses KUBECONFIG and the
images of e2e/README.md. A short run: pnpm bench:load --scenarios step --policies adaptive --seconds 20`;

/** The window is short, so that a run of a minute shows scaling down too. */
const SETTINGS = { 'container-concurrency': 4, window: '12s', 'max-scale': 12 };

const { values: flags } = parseArgs({
  options: {
    cluster: { type: 'boolean', default: false },
    scenarios: { type: 'string' },
    trace: { type: 'string' },
    policies: { type: 'string', default: 'standard,knative,adaptive' },
    seconds: { type: 'string', default: '60' },
    rate: { type: 'string', default: '40' },
    ms: { type: 'string', default: '500' },
    set: { type: 'string', multiple: true, default: [] },
    out: { type: 'string', default: 'bench/results/load' },
    help: { type: 'boolean', default: false },
  },
});

function read<Value>(name: string, type: ValueType<Value>, text: string): Value {
  const value = type.parse(text);
  if (value !== undefined) return value;
  console.error(`--${name} is "${text}", but must be ${type.allowed}\n\n${USAGE}`);
  return process.exit(2);
}

if (flags.help) {
  console.log(USAGE);
  process.exit();
}
const available = SCENARIOS.filter((name) => name !== 'replay' || flags.trace !== undefined);
const names = read('scenarios', listOf(choice(available), 5), flags.scenarios ?? available.join());
const policies = read('policies', listOf(choice(POLICIES), 4), flags.policies);
const load = {
  lengthSeconds: read('seconds', integer(5, 3600), flags.seconds),
  peakPerSecond: read('rate', integer(1, 2000), flags.rate),
  durationSeconds: read('ms', integer(1, 30_000), flags.ms) / 1000,
  recorded: flags.trace === undefined ? undefined : await readTrace(flags.trace),
};
const given = Object.fromEntries(flags.set.map((pair) => pair.split('=')));

const target = flags.cluster ? await clusterTarget() : localTarget();
for (const signal of ['SIGINT', 'SIGTERM'])
  process.once(signal, () => void target.close().finally(() => process.exit(1)));
try {
  for (const name of names) {
    const { trace, minScale } = scenarioOf(name, load);
    const settings = { ...(!flags.cluster && RUN_DEFAULTS), ...SETTINGS, 'min-scale': minScale, ...given };
    const runs: Measurement[] = [];
    for (const policy of policies) runs.push(await measure(target, trace, { ...settings, policy }));
    await report(flags.out, `${flags.cluster ? 'cluster' : 'local'}-${name}`, settings, runs);
    if (runs.some(({ errors }) => errors > 0)) process.exitCode = 1;
  }
} finally {
  await target.close();
}
