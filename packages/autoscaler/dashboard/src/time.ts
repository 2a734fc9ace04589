const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });

export function timeOfDay(atMs: number): string {
  return CLOCK.format(atMs);
}
