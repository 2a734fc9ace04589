import { isDeepStrictEqual } from 'node:util';
import type { Clock } from '@tidegate/shared/clock';
import type { ServiceKey } from '@tidegate/shared/protocol';
import { type KubeEndpointSlice, SERVICE_NAME_LABEL } from '../../api/index.ts';
import { ACTIVATOR_PORT_RANGE } from '../../names.ts';
import type { InstallState } from '../install-state.ts';
import { parseStored, PortTable } from '../stored.ts';
import { EMPTY_TABLE, reassign } from './port-table.ts';

/** The port table. A port is handed out only once it is stored, and changes made together share one write. */
export class ActivatorPorts {
  readonly #state: InstallState;
  readonly #clock: Clock;
  #table = EMPTY_TABLE;
  #batch: { wishes: Map<ServiceKey, readonly string[]>; written: Promise<void> } | undefined;
  #lastWrite: Promise<unknown> = Promise.resolve();

  constructor(state: InstallState, clock: Clock) {
    this.#state = state;
    this.#clock = clock;
  }

  get services(): ServiceKey[] {
    return Object.keys(this.#table.assigned);
  }

  /** If the stored table is lost, the ports that callers are being sent to are still in our slices. */
  load(ourSlices: readonly KubeEndpointSlice[]): void {
    this.#table = parseStored(PortTable, this.#state.data.ports) ?? tableFrom(ourSlices);
  }

  /** The port for each of these names, or null if there is none yet. */
  of(service: ServiceKey, names: readonly string[]): Record<string, number | null> {
    const ports = new Map(Object.entries(this.#table.assigned[service] ?? {}));
    return Object.fromEntries(names.map((name) => [name, ports.get(name) ?? null]));
  }

  /** No names frees all of the Service's ports. */
  async assign(service: ServiceKey, names: readonly string[]): Promise<void> {
    if (isDeepStrictEqual(Object.keys(this.#table.assigned[service] ?? {}).sort(), names.toSorted())) return;
    if (!this.#batch) {
      const wishes = new Map<ServiceKey, readonly string[]>();
      this.#batch = { wishes, written: this.#lastWrite.then(() => this.#write(wishes)) };
      this.#lastWrite = this.#batch.written.catch(() => {});
    }
    this.#batch.wishes.set(service, names);
    await this.#batch.written;
  }

  async #write(wishes: ReadonlyMap<ServiceKey, readonly string[]>): Promise<void> {
    this.#batch = undefined;
    const table = reassign(this.#table, wishes, ACTIVATOR_PORT_RANGE, this.#clock.now());
    if (!isDeepStrictEqual(table, this.#table)) await this.#state.write({ ports: JSON.stringify(table) });
    this.#table = table;
  }
}

function tableFrom(slices: readonly KubeEndpointSlice[]): PortTable {
  const assigned: PortTable['assigned'] = {};
  const taken = new Set<number>();
  for (const { metadata, ports } of slices) {
    for (const { name = '', port = 0 } of ports ?? []) {
      if (taken.has(port) || port < ACTIVATOR_PORT_RANGE.first || port > ACTIVATOR_PORT_RANGE.last) continue;
      taken.add(port);
      (assigned[`${metadata.namespace}/${metadata.labels?.[SERVICE_NAME_LABEL]}`] ??= {})[name] = port;
    }
  }
  return { ...EMPTY_TABLE, assigned };
}
