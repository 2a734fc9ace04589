import type { MetricTarget } from '@tidegate/shared/settings';
import type { ServiceSpec } from '../engine/types.ts';
import type { Reading } from '../scaling/types.ts';

/** A metric that is polled. */
export interface Signal {
  /** From the start of one reading to the start of the next. */
  intervalMs: number;
  /**
   * The Service's total, in the target's measure. An error makes it unknown, and users see the error's message.
   * `deadline` aborts when the answer is no longer wanted.
   */
  read(service: ServiceSpec, target: MetricTarget, deadline: AbortSignal): Promise<Reading>;
}
