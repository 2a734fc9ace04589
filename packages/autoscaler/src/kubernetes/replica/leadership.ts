import { type Cancel, every, sleep } from '@tidegate/shared/clock';
import { messageOf } from '@tidegate/shared/errors';
import { Gauge } from '@tidegate/shared/metrics';
import { REPORT_PATH } from '@tidegate/shared/protocol';
import { Election } from '../election/election.ts';
import { labelLeader } from '../election/leader-label.ts';
import { leaseLock, type LeaseState } from '../election/lease.ts';
import { AUTOSCALER_PORTS } from '../installation.ts';
import type { ReplicaContext } from './options.ts';

const RELABEL_PERIOD_MS = 15_000;
const SUCCESSOR_WAIT_MS = 1000;

/** This replica's part in the election, and how others learn of the result. */
export class Leadership {
  readonly election: Election<LeaseState>;
  readonly #context: ReplicaContext;
  #stopLabelling: Cancel | undefined;

  constructor(context: ReplicaContext, events: { onElected: () => void; onDeposed: () => void }) {
    const { client, options, clock, log, registry } = context;
    const gauge = new Gauge({
      name: 'tidegate_leader',
      help: '1 on the replica that makes the decisions.',
      registers: [registry],
    });
    this.#context = context;
    this.election = new Election({
      lock: leaseLock(client, options.installation, clock),
      self: options.self,
      clock,
      log,
      onElected: () => {
        log.info('elected leader');
        gauge.set(1);
        events.onElected();
        this.#label();
        this.#stopLabelling = every(clock, RELABEL_PERIOD_MS, () => this.#label());
      },
      onDeposed: () => {
        log.warn('another replica has become leader');
        gauge.set(0);
        events.onDeposed();
      },
    });
  }

  /** Where sources should report. */
  destination(): 'self' | { url: string } | null {
    if (this.election.isLeader) return 'self';
    const address = this.election.otherLeader?.address;
    if (!address) return null;
    return {
      url: `ws://${address.includes(':') ? `[${address}]` : address}:${AUTOSCALER_PORTS.report}${REPORT_PATH}`,
    };
  }

  /** Resolves once there is another leader to send sources to, or none has come forward. */
  async resign(): Promise<void> {
    const { clock } = this.#context;
    this.#stopLabelling?.();
    await this.election.resign();
    const deadlineMs = clock.monotonic() + SUCCESSOR_WAIT_MS;
    while (!this.election.otherLeader && clock.monotonic() < deadlineMs) await sleep(clock, 20);
  }

  #label(): void {
    const { client, options, log } = this.#context;
    if (!this.election.mayWrite) return;
    labelLeader(client, options.installation, options.self.name).catch((error: unknown) =>
      log.warn({ cause: messageOf(error) }, 'could not label the leader'),
    );
  }
}
