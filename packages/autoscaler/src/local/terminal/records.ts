import { stripVTControlCharacters } from 'node:util';
import dayjs from 'dayjs';
import colours from 'picocolors';
import wrapAnsi from 'wrap-ansi';

const MIN_TEXT_WIDTH = 20;

export interface LogRecord {
  level: string;
  time: number;
  msg?: string;
  event?: string;
  service?: string;
  replica?: string;
  process?: string;
  from?: number;
  to?: number;
  mode?: string;
  cause?: string;
  err?: { message?: string };
}

/** An app's output must not move the cursor or retitle the window. */
export function plainText(text: string): string {
  return stripVTControlCharacters(text).replaceAll(/[^\P{Cc}\t]/gu, ' ');
}

/** Breaks between words, and indents every line but the first. */
export function wrapIndented(text: string, indent: number, columns: number): string {
  const width = Math.max(MIN_TEXT_WIDTH, columns - indent - 1);
  return wrapAnsi(text, width).replaceAll('\n', `\n${' '.repeat(indent)}`);
}

export function formatRecord(record: LogRecord, columns: number): string {
  const name = record.replica ?? record.service?.split('/').at(-1) ?? record.process ?? 'tidegate';
  const source = plainText(name).padEnd(9);
  const time = dayjs(record.time).format('HH:mm:ss');
  // The app's own lines are left whole, so that they can be copied.
  const message =
    record.event === 'output'
      ? `${colours.dim('│')} ${plainText(record.msg ?? '')}`
      : wrapIndented(formatMessage(record), time.length + source.length + 2, columns);
  return `${colours.dim(time)} ${colours.cyan(source)} ${message}`;
}

function formatMessage({ level, msg, event, from, to, mode, cause, err }: LogRecord): string {
  const detail = event === undefined ? (cause ?? err?.message) : undefined;
  const text = plainText([msg, detail].filter(Boolean).join(': '));
  if (event === 'scale' || event === 'dry-run') {
    const change = colours.bold(`${from} → ${to} ${to === 1 ? 'replica' : 'replicas'}`);
    const panic = mode === 'panic' ? colours.red(' (panic)') : '';
    return `${event === 'dry-run' ? 'Would go ' : ''}${change}${panic}  ${text}`;
  }
  if (level === 'warn') return colours.yellow(text);
  return level === 'error' ? colours.red(text) : text;
}
