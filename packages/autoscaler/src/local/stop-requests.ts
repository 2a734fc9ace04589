import type { Clock } from '@tidegate/shared/clock';

/** npm and pnpm pass on the Ctrl-C that the terminal has already sent us. */
const ECHO_MS = 100;

export interface StopRequests {
  /** Resolves with the cause of the first request. */
  first: Promise<string>;
  /** The user has asked again, and will not wait. */
  second: Promise<NodeJS.Signals>;
}

export function watchStopRequests(clock: Clock): StopRequests {
  let firstAtMs: number | undefined;
  const first = new Promise<string>((resolve) => {
    const request = (cause: string): void => {
      firstAtMs ??= clock.monotonic();
      resolve(cause);
    };
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, request);
    process.stdout.on('error', () => request('closed output'));
    process.stderr.on('error', () => {});
  });
  const second = new Promise<NodeJS.Signals>((resolve) => {
    const insist = (signal: NodeJS.Signals): void => {
      if (firstAtMs !== undefined && clock.monotonic() - firstAtMs > ECHO_MS) resolve(signal);
    };
    process.on('SIGINT', insist).on('SIGTERM', insist);
  });
  return { first, second };
}
