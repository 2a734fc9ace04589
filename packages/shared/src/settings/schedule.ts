import { Cron } from 'croner';
import { integer, type ValueType } from './value-types.ts';

/** From each time that matches `start` to the next that matches `end`, keep at least `pods`. */
export interface Period {
  pods: number;
  start: string;
  end: string;
  zone: string;
}

const MAX_PERIODS = 10;
const CRON = String.raw`(?:\S+ ){4}\S+`;
const PERIOD = new RegExp(String.raw`^(\d+) (?:pods? )?from (${CRON}) to (${CRON}) in (\S+)$`, 'i');

export function cronIn(pattern: string, timezone: string): Cron {
  return new Cron(pattern, { timezone });
}

export const schedule: ValueType<readonly Period[]> = {
  allowed: `up to ${MAX_PERIODS} periods separated by semicolons, each "PODS from CRON to CRON in ZONE" with two different five-field cron expressions that can occur and an IANA time zone, such as "5 from 0 8 * * mon-fri to 0 18 * * mon-fri in Europe/Berlin"`,
  parse(text) {
    const parts = text
      .split(/[;\n]/)
      .map((part) => part.trim().replace(/\s+/g, ' '))
      .filter(Boolean);
    if (parts.length > MAX_PERIODS) return undefined;
    const periods = parts.map(parsePeriod);
    return periods.every((period) => period !== undefined) ? periods : undefined;
  },
  format: (periods) =>
    periods.map(({ pods, start, end, zone }) => `${pods} from ${start} to ${end} in ${zone}`).join('; '),
};

function parsePeriod(text: string): Period | undefined {
  const [, count = '', start = '', end = '', zone = ''] = PERIOD.exec(text) ?? [];
  const pods = integer(1, 1_000_000).parse(count);
  if (pods === undefined || start === end || !occurs(start, zone) || !occurs(end, zone)) return undefined;
  return { pods, start, end, zone };
}

function occurs(pattern: string, zone: string): boolean {
  try {
    return cronIn(pattern, zone).nextRun(new Date(0)) !== null;
  } catch {
    return false;
  }
}
