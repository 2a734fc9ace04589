import { UserError } from '@tidegate/shared/errors';

export const MAX_REQUESTS = 10_000_000;
export const MAX_TRACE_DAYS = 92;
export const DAY_SECONDS = 86_400;

/** Requests in order of arrival. Times count from the start of the trace. */
export interface Trace {
  arrivalSeconds: Float64Array;
  durationSeconds: Float64Array;
  /** The simulation runs at least this long. */
  lengthSeconds: number;
  /** The Unix time of the start, which schedules need. */
  startMs: number;
}

/** A Monday at 00:00 UTC, for traces that have no date. */
export const UNDATED_START_MS = Date.UTC(2024, 0, 1);

/** Sorts requests by arrival. Those that arrive together keep their order. */
export function traceOf(
  arrivals: ArrayLike<number>,
  durations: ArrayLike<number>,
  { lengthSeconds = 0, startMs = UNDATED_START_MS }: Partial<Trace> = {},
): Trace {
  let arrivalSeconds = new Float64Array(arrivals);
  let durationSeconds = new Float64Array(durations).subarray(0, arrivals.length);
  if (arrivalSeconds.some((second, index) => index > 0 && second < arrivals[index - 1]!)) {
    const order = [...arrivalSeconds.keys()].sort((a, b) => arrivals[a]! - arrivals[b]!);
    arrivalSeconds = arrivalSeconds.map((_, index) => arrivals[order[index]!]!);
    durationSeconds = durationSeconds.map((_, index) => durations[order[index]!]!);
  }
  return {
    arrivalSeconds,
    durationSeconds,
    lengthSeconds: Math.max(lengthSeconds, arrivalSeconds.at(-1) ?? 0),
    startMs,
  };
}

export function checkRequestCount(requests: number): void {
  if (requests <= MAX_REQUESTS) return;
  const [count, limit] = [Math.round(requests), MAX_REQUESTS].map((value) => value.toLocaleString('en-US'));
  throw new UserError(`the load has ${count} requests, but at most ${limit} can be simulated`);
}
