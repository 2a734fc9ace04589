import Table from 'cli-table3';
import type { ServiceSummary } from '../../api/views.ts';
import { isUnapplied } from '../explanation/problems.ts';
import { amount, count } from '../explanation/words.ts';
import { type Colors } from './output.ts';
import { printable } from './printable.ts';

const HEADINGS = [
  'NAMESPACE',
  'NAME',
  'METRIC',
  'STABLE',
  'PANIC',
  'TARGET',
  'READY',
  'DESIRED',
  'MODE',
  'RULE',
];
const BORDERS = ['top', 'bottom', 'mid'].flatMap((line) => [
  line,
  `${line}-mid`,
  `${line}-left`,
  `${line}-right`,
]);
const NO_BORDERS = Object.fromEntries(
  [...BORDERS, 'left', 'right', 'left-mid', 'right-mid', 'middle'].map((part) => [part, '']),
);

export function statusTable(services: readonly ServiceSummary[], colors: Colors): string[] {
  const hasNotes = services.some((service) => notes(service).length > 0);
  const table = new Table({
    chars: NO_BORDERS,
    style: { head: [], border: [], 'padding-left': 0, 'padding-right': 2, compact: true },
  });
  table.push([...HEADINGS, hasNotes ? 'NOTES' : ''].map(colors.bold));
  for (const service of services) {
    const { namespace, name, metric, measure, stable, panic, target, ready, desired, mode, rule } = service;
    table.push([
      ...[namespace, name, metric].map(printable),
      ...[stable, panic, target].map((value) => amount(measure, value).replace(' ', '')),
      ready,
      isUnapplied(service) ? colors.yellow(`${desired}*`) : desired,
      mode === 'panic' ? colors.red(mode) : printable(mode),
      printable(rule),
      colors.yellow(notes(service).join(', ')),
    ]);
  }
  const lines = table
    .toString()
    .split('\n')
    .map((line) => line.trimEnd());
  const footnotes = [
    ...(services.some(isUnapplied) ? ['* The latest decision is not applied yet.'] : []),
    ...(services.some(({ warnings }) => warnings.length > 0)
      ? ['`tidegate explain SERVICE` shows the warnings.']
      : []),
  ];
  return footnotes.length > 0 ? [...lines, '', ...footnotes.map(colors.dim)] : lines;
}

function notes({ paused, dryRun, warnings }: ServiceSummary): string[] {
  return [
    paused && 'paused',
    dryRun && 'dry-run',
    warnings.length > 0 && count(warnings.length, 'warning'),
  ].filter((text) => text !== false);
}
