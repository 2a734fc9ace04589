import { emptyLoad, type Load } from '@tidegate/shared/load';
import TinyQueue from 'tinyqueue';
import type { Fleet, ModelPod } from './fleet.ts';
import type { Traffic } from './traffic.ts';

/** Infinity is no limit. While there is no ready pod, only `maxHeld` and the wake timeout apply. */
export interface QueueLimits {
  /** For each ready pod. */
  queueDepth: number;
  maxHeld: number;
  queueTimeoutSeconds: number;
  wakeTimeoutSeconds: number;
}

interface Running {
  endsAt: number;
  startedAt: number;
  pod: ModelPod;
}

/** Requests in one first-in-first-out queue and in pods, counted as sidecars count them. Times are in seconds. */
export class ModelService {
  now = 0;
  /** The wait of each request that got a slot. */
  readonly waits: number[] = [];
  readonly #fleet: Fleet;
  readonly #traffic: Traffic;
  readonly #limits: QueueLimits;
  readonly #running = new TinyQueue<Running>([], (a, b) => a.endsAt - b.endsAt);
  /** Every request that was let in. Those from `#head` on are waiting. */
  readonly #arrivedAt: number[] = [];
  readonly #durations: number[] = [];
  #head = 0;
  #load = emptyLoad();

  constructor(fleet: Fleet, traffic: Traffic, limits: QueueLimits) {
    this.#fleet = fleet;
    this.#traffic = traffic;
    this.#limits = limits;
  }

  get waiting(): number {
    return this.#arrivedAt.length - this.#head;
  }

  get inFlight(): number {
    return this.waiting + this.#running.length;
  }

  get nextEndAt(): number {
    return this.#running.peek()?.endsAt ?? Infinity;
  }

  get nextTimeoutAt(): number {
    const { queueTimeoutSeconds, wakeTimeoutSeconds } = this.#limits;
    const timeout = this.#fleet.ready === 0 ? wakeTimeoutSeconds : queueTimeoutSeconds;
    return Math.max(this.now, (this.#arrivedAt[this.#head] ?? Infinity) + timeout);
  }

  advanceTo(time: number): void {
    this.#load.concurrency += this.inFlight * (time - this.now);
    this.#load.queued += this.waiting * (time - this.now);
    this.now = time;
  }

  arrive(): void {
    this.#load.arrivals++;
    this.#arrivedAt.push(this.now);
    this.#durations.push(this.#traffic.take());
    this.dispatch();
    const { queueDepth, maxHeld } = this.#limits;
    const { ready } = this.#fleet;
    if (this.waiting <= Math.min(maxHeld, ready > 0 ? ready * queueDepth : Infinity)) return;
    this.#arrivedAt.pop();
    this.#durations.pop();
    this.#refuse();
  }

  end(): void {
    const { pod, startedAt } = this.#running.pop()!;
    this.#load.completions++;
    this.#load.serviceSeconds += this.now - startedAt;
    this.#fleet.release(pod, this.now);
    this.#traffic.answered(this.now);
    this.dispatch();
  }

  timeOut(): void {
    this.#load.waitSeconds += this.now - this.#arrivedAt[this.#head++]!;
    this.#refuse();
  }

  /** Gives free slots to waiting requests. */
  dispatch(): void {
    while (this.waiting > 0) {
      const pod = this.#fleet.acquire();
      if (!pod) return;
      const wait = this.now - this.#arrivedAt[this.#head]!;
      const endsAt = this.#traffic.endOf(this.now, this.#durations[this.#head++]!);
      this.#running.push({ endsAt, startedAt: this.now, pod });
      this.#load.starts++;
      this.#load.waitSeconds += wait;
      this.waits.push(wait);
    }
  }

  /** What happened since the last call. */
  closeSecond(): Load {
    const load = this.#load;
    this.#load = emptyLoad();
    return load;
  }

  #refuse(): void {
    this.#load.rejections++;
    this.#traffic.answered(this.now);
  }
}
