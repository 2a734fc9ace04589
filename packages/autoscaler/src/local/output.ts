import type { Clock } from '@tidegate/shared/clock';
import { createLogger, type Logger, type LogLevel } from '@tidegate/shared/log';
import type { LocalMetrics } from './metrics.ts';
import { LiveView } from './terminal/live-view.ts';

export const MAX_UNREAD_BYTES = 8 * 1024 * 1024;

export interface Output {
  log: Logger;
  /** Only in a terminal. */
  view?: LiveView;
}

/** Everything that a run says is a log record. A terminal gets the same records, drawn for people. */
export function openOutput(level: LogLevel, isLive: boolean, clock: Clock, metrics: LocalMetrics): Output {
  const { stdout } = process;
  const onDrop = (): void => metrics.droppedLines.inc();
  if (isLive) {
    const view = new LiveView(stdout, clock, onDrop);
    return { view, log: createLogger('tidegate', level, view) };
  }
  const write = (line: string): void => {
    if (stdout.writableLength > MAX_UNREAD_BYTES) onDrop();
    else stdout.write(line);
  };
  return { log: createLogger('tidegate', level, { write }) };
}
