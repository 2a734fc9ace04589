import { createReadStream } from 'node:fs';
import { messageOf, UserError } from '@tidegate/shared/errors';
import { readCounts, readDurations, readTimes } from './cells.ts';
import type { Column, TimeUnit } from './column.ts';
import { missingColumn } from './header.ts';
import { traceOfIntervals } from './intervals.ts';
import { type DecimalMark, findDecimalMark } from './numbers.ts';
import { seededRandom, type Spread, SPREADS } from './random.ts';
import { readTable, type Table } from './table.ts';
import type { DateOrder } from './timestamps.ts';
import { type Trace, traceOf } from './trace.ts';

const MAX_FILE_MIB = 256;

export interface TraceFormat {
  timeColumn?: string | undefined;
  durationColumn?: string | undefined;
  countColumn?: string | undefined;
  timeUnit?: TimeUnit | undefined;
  durationUnit?: TimeUnit | undefined;
  decimalMark?: DecimalMark | undefined;
  dateOrder?: DateOrder | undefined;
  /** Replaces the duration column. */
  durationSeconds?: number | undefined;
  intervalSeconds?: number | undefined;
  spread?: Spread | undefined;
  seed?: number | undefined;
}

/** `-` is standard input. */
export async function readTrace(path: string, format: TraceFormat = {}): Promise<Trace> {
  try {
    return parseTrace(await readBounded(path), format);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(`${path}: ${error.message}`, { cause: error });
  }
}

async function readBounded(path: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of path === '-'
      ? process.stdin
      : createReadStream(path, { highWaterMark: 2 ** 20 })) {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes > MAX_FILE_MIB * 2 ** 20) throw new Error(`it is over the limit of ${MAX_FILE_MIB} MiB`);
    }
  } catch (error) {
    throw new UserError(`cannot read the file: ${messageOf(error)}`, { cause: error });
  }
  return Buffer.concat(chunks);
}

/** Reads CSV with one request a row or, if it has a column of counts, one interval a row. */
export function parseTrace(bytes: Uint8Array, format: TraceFormat = {}): Trace {
  const { timeColumn, durationColumn, countColumn, durationSeconds, intervalSeconds } = format;
  const table = readTable(bytes, { time: timeColumn, duration: durationColumn, count: countColumn });
  const { count } = table.columns;
  const time = withUnit(withDates(table), format.timeUnit);
  const duration = durationSeconds === undefined ? table.columns.duration : undefined;
  if (!duration && durationSeconds === undefined) throw missingColumn(table.names, 'duration');
  if (!count && intervalSeconds !== undefined) throw missingColumn(table.names, 'count');

  const numeric = [duration, count, time].filter((column) => column !== undefined);
  const mark = format.decimalMark ?? findDecimalMark(numeric, table.separator !== ',' || count !== undefined);
  const times = readTimes(time, mark, format.dateOrder);
  const durations = duration && readDurations(withUnit(duration, format.durationUnit), mark);
  const random = seededRandom(format.seed ?? 1);
  const spread = SPREADS[format.spread ?? 'fixed'];
  const durationOf = (row: number): number => (durations?.[row] ?? durationSeconds!) * spread(random);
  if (count)
    return traceOfIntervals(
      { ...times, counts: readCounts(count, mark), intervalSeconds, durationOf },
      random,
    );
  return traceOf(
    times.seconds,
    times.seconds.map((_, row) => durationOf(row)),
    { startMs: times.startMs },
  );
}

function withUnit(column: Column, unit: TimeUnit | undefined): Column {
  return unit ? { ...column, unit } : column;
}

/** Some logs keep the date and the time of day in two columns. */
function withDates({ columns: { time, date } }: Table): Column {
  if (!date || !/^\d\d?:\d\d/.test(time.cells[0]!)) return time;
  return { ...time, cells: time.cells.map((cell, row) => `${date.cells[row]} ${cell}`) };
}
