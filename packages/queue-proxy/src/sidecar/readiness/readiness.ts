import type { Cancel } from '@tidegate/shared/clock';
import type { Address } from '@tidegate/shared/protocol';
import { atMost } from '../../lifecycle/waiting.ts';
import type { Runtime } from '../../runtime.ts';
import { runCheck } from './checks.ts';
import { CrashWatch } from './crash-watch.ts';
import { listeningProbe, type Probe } from './probe.ts';
import { Prober } from './prober.ts';

/** Under the kubelet's shortest timeout and period. */
const FIRST_ANSWER_WAIT_MS = 900;
const FAILURE_LOG_GAP_MS = 10_000;

export interface ReadinessOptions {
  /** The app's own. Without any, the app is ready when all its ports listen. */
  probes: readonly Probe[];
  appPorts: readonly Address[];
  /** How long requests wait for an app that has never listened. After that it counts as failed. */
  startWaitMs: number;
  /** The app listens, or has had its time. Callers that reach an unready app are served, as without a sidecar. */
  onStarted(): void;
  onChange(): void;
  /** `isSound` may have become true. */
  onReassured(): void;
}

/** Whether the app listens, and whether it is ready. */
export class Readiness {
  isReady = false;
  readonly #options: ReadinessOptions;
  readonly #runtime: Runtime;
  readonly #portProbers: Prober[];
  readonly #judges: Prober[];
  readonly #crashWatch: CrashWatch;
  readonly #firstReady: Promise<void>;
  #markFirstReady: () => void = () => {};
  #hasStarted = false;
  #cancelStartWait: Cancel | undefined;
  #failureLoggedAtMs = -Infinity;

  constructor(options: ReadinessOptions, runtime: Runtime) {
    this.#options = options;
    this.#runtime = runtime;
    const prober = (probe: Probe): Prober => new Prober(probe, runtime.clock, runCheck, () => this.#update());
    this.#crashWatch = new CrashWatch(runtime.clock, () => {
      this.#update();
      options.onReassured();
    });
    this.#portProbers = options.appPorts.map(({ host, port }) => {
      const probe = listeningProbe(host, port);
      return new Prober(probe, runtime.clock, runCheck, () => {
        this.#crashWatch.noteListening(probe);
        this.#update();
      });
    });
    this.#judges = options.probes.length > 0 ? options.probes.map(prober) : this.#portProbers;
    this.#firstReady = new Promise((resolve) => (this.#markFirstReady = resolve));
  }

  /** Ready, and not under suspicion for a request that has just failed. */
  get isSound(): boolean {
    return this.isReady && !this.#crashWatch.isLooking;
  }

  get cause(): string | undefined {
    if (this.#crashWatch.hasCrashed) return 'it has stopped listening';
    return this.#judges.find((prober) => !prober.isPassing)?.cause;
  }

  start(): void {
    for (const prober of this.#all()) prober.start();
    this.#cancelStartWait = this.#runtime.clock.after(this.#options.startWaitMs, () => {
      this.#runtime.log.info(
        { cause: this.cause },
        'the app does not listen yet; requests get 502 until it does',
      );
      this.#markStarted();
    });
  }

  stop(): void {
    this.#cancelStartWait?.();
    this.#crashWatch.stop();
    for (const prober of this.#all()) prober.stop();
  }

  /** The app may have died, and the sooner that is known, the fewer requests are sent to it. */
  requestFailed(error: Error | undefined): void {
    const { clock, log } = this.#runtime;
    if (clock.monotonic() - this.#failureLoggedAtMs >= FAILURE_LOG_GAP_MS) {
      this.#failureLoggedAtMs = clock.monotonic();
      log.warn({ cause: error?.message }, 'the app failed a request');
    }
    void this.#crashWatch.look();
  }

  /** Holds the kubelet's probe of a starting app, so that it hears of readiness at once and not a period later. */
  awaitFirstReady(): Promise<void> {
    return atMost(this.#runtime.clock, FIRST_ANSWER_WAIT_MS, this.#firstReady);
  }

  #all(): Set<Prober> {
    return new Set([...this.#portProbers, ...this.#judges]);
  }

  #markStarted(): void {
    if (this.#hasStarted) return;
    this.#hasStarted = true;
    this.#cancelStartWait?.();
    this.#options.onStarted();
  }

  #update(): void {
    const isReady = !this.#crashWatch.hasCrashed && this.#judges.every((prober) => prober.isPassing);
    if (isReady || this.#portProbers.some((prober) => prober.isPassing)) this.#markStarted();
    // The app's own probes judge it, so a port needs no more probing once it is known to listen.
    if (this.#judges !== this.#portProbers)
      for (const prober of this.#portProbers) if (prober.isPassing) prober.stop();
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
