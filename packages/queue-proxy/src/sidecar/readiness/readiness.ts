import type { Address } from '@tidegate/shared/protocol';
import { atMost } from '../../lifecycle/waiting.ts';
import type { Runtime } from '../../runtime.ts';
import { runCheck } from './checks.ts';
import { listeningProbe, type Probe } from './probe.ts';
import { Prober } from './prober.ts';

/** Under the kubelet's shortest timeout and period. */
const FIRST_ANSWER_WAIT_MS = 900;

export interface ReadinessOptions {
  /** The app's own. Without any, the app is ready when all its ports listen. */
  probes: readonly Probe[];
  appPorts: readonly Address[];
  /** Called once. Callers that reach an unready pod are served, as they would be without a sidecar. */
  onListening(): void;
  onChange(): void;
}

/** Whether the app listens, and whether it is ready. */
export class Readiness {
  isReady = false;
  readonly #options: ReadinessOptions;
  readonly #runtime: Runtime;
  readonly #portProbers: Prober[];
  readonly #judges: Prober[];
  readonly #firstReady: Promise<void>;
  #markFirstReady: () => void = () => {};
  #hasListened = false;

  constructor(options: ReadinessOptions, runtime: Runtime) {
    this.#options = options;
    this.#runtime = runtime;
    const prober = (probe: Probe): Prober => new Prober(probe, runtime.clock, runCheck, () => this.#update());
    this.#portProbers = options.appPorts.map(({ host, port }) => prober(listeningProbe(host, port)));
    this.#judges = options.probes.length > 0 ? options.probes.map(prober) : this.#portProbers;
    this.#firstReady = new Promise((resolve) => (this.#markFirstReady = resolve));
  }

  get cause(): string | undefined {
    return this.#judges.find((prober) => !prober.isPassing)?.cause;
  }

  start(): void {
    for (const prober of this.#all()) prober.start();
  }

  stop(): void {
    for (const prober of this.#all()) prober.stop();
  }

  hurry(): void {
    for (const prober of this.#portProbers) prober.hurry();
  }

  /** Holds the kubelet's probe of a starting app, so that it hears of readiness at once and not a period later. */
  awaitFirstReady(): Promise<void> {
    return atMost(this.#runtime.clock, FIRST_ANSWER_WAIT_MS, this.#firstReady);
  }

  #all(): Set<Prober> {
    return new Set([...this.#portProbers, ...this.#judges]);
  }

  #update(): void {
    const isReady = this.#judges.every((prober) => prober.isPassing);
    if (!this.#hasListened && (isReady || this.#portProbers.some((prober) => prober.isPassing))) {
      this.#hasListened = true;
      if (this.#judges !== this.#portProbers) for (const prober of this.#portProbers) prober.stop();
      this.#options.onListening();
    }
    if (isReady === this.isReady) return;
    this.isReady = isReady;
    this.#options.onChange();
    if (isReady) {
      this.#markFirstReady();
      this.#runtime.log.info('the app is ready');
    } else {
      this.#runtime.log.warn({ cause: this.cause }, 'the app is no longer ready');
    }
  }
}
