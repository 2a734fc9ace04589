// The Services and pods that both sides of the benchmark agree on.
export const PODS_PER_SERVICE = 10;
export const ACTIVATOR_IDS = ['activator-0', 'activator-1'];
export const APP_PORT = 8080;

export function podIds(service: number): string[] {
  return Array.from({ length: PODS_PER_SERVICE }, (_, pod) => `service-${service}-pod-${pod}`);
}

export function sourceIds(services: number): string[] {
  return [...ACTIVATOR_IDS, ...Array.from({ length: services }, (_, service) => podIds(service)).flat()];
}

/** Unix time with fractions of a millisecond, comparable between processes on one machine. */
export function preciseNowMs(): number {
  return performance.timeOrigin + performance.now();
}

/** Times by second, then by Service number. */
export type Times = Record<number, number[]>;

/** Answers the parent's calls, and ends with it. */
export function serveParent<Calls extends Record<string, (argument: never) => unknown>>(calls: Calls): Calls {
  process.on('message', ({ name, argument }: { name: string; argument: never }) => {
    void Promise.resolve(calls[name]?.(argument)).then((result) => process.send?.({ result }));
  });
  process.on('disconnect', () => process.exit());
  process.send?.({});
  return calls;
}
