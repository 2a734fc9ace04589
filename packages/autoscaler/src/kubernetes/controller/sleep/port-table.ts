// Which activator port stands for which Service port.
import type { ServiceKey } from '@tidegate/shared/protocol';
import type { PortTable } from '../stored.ts';

/** A node whose routing lags must not send one Service's callers to the port's next owner. */
export const PORT_REST_MS = 10 * 60_000;

export const EMPTY_TABLE: PortTable = { version: 1, assigned: {}, freedAtMs: {} };

/**
 * Gives each Service in `wishes` a port for exactly the names listed, keeping those that it has.
 * When the range is used up, a name gets none.
 */
export function reassign(
  table: PortTable,
  wishes: ReadonlyMap<ServiceKey, readonly string[]>,
  range: { first: number; last: number },
  nowMs: number,
): PortTable {
  const assigned = { ...table.assigned };
  const freedAtMs = Object.fromEntries(
    Object.entries(table.freedAtMs).filter(([, atMs]) => nowMs - atMs < PORT_REST_MS),
  );
  const taken = new Set(Object.values(assigned).flatMap((ports) => Object.values(ports)));
  let candidate = range.first;
  const takeNext = (): number | undefined => {
    while (taken.has(candidate) || candidate in freedAtMs) candidate += 1;
    return candidate <= range.last ? candidate++ : undefined;
  };

  for (const [service, names] of wishes) {
    const had = new Map(Object.entries(assigned[service] ?? {}));
    for (const [name, port] of had) if (!names.includes(name)) freedAtMs[port] = nowMs;
    const ports = names.flatMap((name) => {
      const port = had.get(name) ?? takeNext();
      return port === undefined ? [] : [[name, port] as const];
    });
    if (ports.length > 0) assigned[service] = Object.fromEntries(ports);
    else delete assigned[service];
  }
  return { version: 1, assigned, freedAtMs };
}
