import { messageOf } from '@tidegate/shared/errors';
import type { Registry } from '@tidegate/shared/metrics';
import { ApiError } from '../api/index.ts';
import { type ControllerMetrics, createControllerMetrics, type QueueName } from './metrics.ts';
import type { StepParts } from './parts.ts';
import { warning } from './reasons.ts';
import { reconcile } from './reconcile.ts';
import { ScaleWriter } from './scale/scale-writer.ts';
import type { Tracked } from './tracked.ts';
import { type Pass, WorkQueue } from './work-queue.ts';

/** Passes at once in each queue, which bounds our load on the API server. */
const MAX_RUNNING = { service: 16, scale: 64 };
const FAILURES_BEFORE_WARNING = 3;
/** The watch brings the newer version, and the election reports its own trouble. */
const PASSING_REASONS = new Set(['Conflict', 'NotLeader']);

/** Everything that writes. Counts have a queue of their own, so that no other work delays them. */
export class Workers {
  readonly #parts: StepParts;
  readonly #queues: Record<QueueName, WorkQueue>;
  readonly #writers = new Map<string, ScaleWriter>();
  readonly #metrics: ControllerMetrics;

  constructor(parts: StepParts, registry: Registry) {
    this.#parts = parts;
    const queue = (name: QueueName, pass: Pass): WorkQueue =>
      new WorkQueue({
        clock: parts.clock,
        pass,
        maxRunning: MAX_RUNNING[name],
        onError: (key, error, failures) => this.#failed(name, key, error, failures),
      });
    this.#queues = {
      service: queue('service', (key) => this.#reconcile(key)),
      scale: queue('scale', (key) => this.#scale(key)),
    };
    this.#metrics = createControllerMetrics(registry, (name) => this.#queues[name].depth);
  }

  reconcile({ key }: Tracked): void {
    this.#queues.service.add(key);
  }

  scale({ seen: { workload } }: Tracked): void {
    if (workload) this.#queues.scale.add(workload.key);
  }

  forgetUnusedWriters(): void {
    for (const key of this.#writers.keys()) {
      if (this.#parts.tracker.onWorkload(key).length === 0) this.#writers.delete(key);
    }
  }

  async stop(): Promise<void> {
    await Promise.all([this.#queues.service.stop(), this.#queues.scale.stop()]);
  }

  async #reconcile(key: string): Promise<number | undefined> {
    const tracked = this.#parts.tracker.get(key);
    return tracked && reconcile(this.#parts, tracked);
  }

  async #scale(key: string): Promise<number | undefined> {
    const { tracker, workloads } = this.#parts;
    const owners = tracker.onWorkload(key);
    const workload = owners[0]?.seen.workload;
    if (!workload) return void this.#writers.delete(key);
    const writer = this.#writers.get(key) ?? new ScaleWriter(this.#parts, () => this.#queues.scale.add(key));
    this.#writers.set(key, writer);
    return writer.pass(workloads.withWrites(workload), owners);
  }

  #failed(queue: QueueName, key: string, error: unknown, failures: number): void {
    const { tracker, log } = this.#parts;
    if (error instanceof ApiError && PASSING_REASONS.has(error.reason)) return;
    this.#metrics.failed(queue);
    log.warn({ key, failures, ...(!(error instanceof ApiError) && { err: error }) }, messageOf(error));
    if (failures < FAILURES_BEFORE_WARNING) return;
    for (const tracked of queue === 'scale' ? tracker.onWorkload(key) : [tracker.get(key)]) {
      tracked?.note(
        `${queue}-failure`,
        warning('write-failed', `A change keeps failing: ${messageOf(error)}`),
      );
      if (tracked) tracker.refresh(tracked.seen.owner);
    }
  }
}
