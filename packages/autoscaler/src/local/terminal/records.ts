import { stripVTControlCharacters } from 'node:util';
import dayjs from 'dayjs';
import colours from 'picocolors';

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
  err?: { message?: string };
}

/** An app's output must not move the cursor or retitle the window. */
export function plainText(text: string): string {
  return stripVTControlCharacters(text).replaceAll(/[^\P{Cc}\t]/gu, ' ');
}

export function formatRecord(record: LogRecord): string {
  const source = record.replica ?? record.service?.split('/').at(-1) ?? record.process ?? 'tidegate';
  const time = colours.dim(dayjs(record.time).format('HH:mm:ss'));
  return `${time} ${colours.cyan(plainText(source).padEnd(9))} ${formatMessage(record)}`;
}

function formatMessage({ level, msg = '', event, from, to, mode, err }: LogRecord): string {
  const text = plainText(err?.message ? `${msg}: ${err.message}` : msg);
  if (event === 'output') return `${colours.dim('│')} ${text}`;
  if (event === 'scale' || event === 'dry-run') {
    const change = colours.bold(`${from} → ${to} ${to === 1 ? 'replica' : 'replicas'}`);
    const panic = mode === 'panic' ? colours.red(' (panic)') : '';
    return `${event === 'dry-run' ? 'Would go ' : ''}${change}${panic}  ${text}`;
  }
  if (level === 'warn') return colours.yellow(text);
  return level === 'error' ? colours.red(text) : text;
}
