import type { Answer } from '../lifecycle/admin-server.ts';
import { atMost } from '../lifecycle/waiting.ts';
import type { Runtime } from '../runtime.ts';
import { runCheck } from './readiness/checks.ts';
import type { HttpGet } from './readiness/probe.ts';

/** When a pod is deleted, SIGTERM comes with the hook. When a container is restarted, it never does. */
const SIGTERM_WAIT_MS = 2000;
const MIN_HOOK_TIME_MS = 2000;

/** A preStop hook that the app had before ours took its place. */
export type Hook = { container: string } & ({ sleepMs: number } | { httpGet: HttpGet });

/** Keeps the app's containers running until the drain has ended, and carries out their own hooks. */
export class PreStop {
  readonly missedSigterm: Promise<void>;
  readonly #hooks: readonly Hook[];
  readonly #runtime: Runtime;
  readonly #begun: Promise<void>;
  #markBegun: () => void = () => {};
  #markMissed: () => void = () => {};
  #drain: Promise<void> | undefined;

  constructor(hooks: readonly Hook[], runtime: Runtime) {
    this.#hooks = hooks;
    this.#runtime = runtime;
    this.#begun = new Promise((resolve) => (this.#markBegun = resolve));
    this.missedSigterm = new Promise((resolve) => (this.#markMissed = resolve));
  }

  /** A sleep hook means "keep serving for this long", so it runs alongside the drain. */
  get sleepMs(): number {
    return Math.max(0, ...this.#hooks.map((hook) => ('sleepMs' in hook ? hook.sleepMs : 0)));
  }

  /** Calls the httpGet hooks once `requestsDone` resolves, since they may tell the app to stop. */
  follow(requestsDone: Promise<void>, timeoutMs: number): Promise<void> {
    const deadlineMs = this.#runtime.clock.monotonic() + timeoutMs;
    this.#drain = requestsDone.then(() => this.#callHooks(deadlineMs));
    this.#markBegun();
    return this.#drain;
  }

  /** The autoscaler has seen the pod's deletion. Without this, a missed signal would cost the whole grace period. */
  async expectSigterm(): Promise<void> {
    await atMost(this.#runtime.clock, SIGTERM_WAIT_MS, this.#begun);
    if (this.#drain) return;
    this.#runtime.log.info('the pod is being deleted, but no SIGTERM was heard');
    this.#markMissed();
  }

  /** Anyone may call this, so it only waits: it starts no drain and calls no hook. */
  async wait(): Promise<Answer> {
    await atMost(this.#runtime.clock, SIGTERM_WAIT_MS, this.#begun);
    if (!this.#drain) return { status: 200, text: 'not draining\n' };
    await this.#drain;
    return { status: 200, text: 'drained\n' };
  }

  async #callHooks(deadlineMs: number): Promise<void> {
    const { clock, log } = this.#runtime;
    const timeoutMs = Math.max(MIN_HOOK_TIME_MS, Math.round(deadlineMs - clock.monotonic()));
    const calls = this.#hooks.map(async (hook) => {
      if (!('httpGet' in hook)) return;
      const result = await runCheck(hook.httpGet, timeoutMs);
      if (result.verdict === 'passed') return;
      log.warn({ container: hook.container, cause: result.cause }, "the app's preStop hook failed");
    });
    await Promise.all(calls);
  }
}
