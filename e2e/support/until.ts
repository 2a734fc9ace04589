import { setTimeout as sleep } from 'node:timers/promises';

/** Polls until `check` gives something truthy, and returns that. An error counts as "not yet". */
export async function until<Value>(
  what: string,
  check: () => Value | Promise<Value>,
  { timeoutMs = 90_000, everyMs = 400 } = {},
): Promise<NonNullable<Value>> {
  const deadlineMs = performance.now() + timeoutMs;
  for (;;) {
    let lastError = '';
    try {
      const value = await check();
      if (value) return value;
    } catch (error) {
      lastError = `: ${String(error)}`;
    }
    if (performance.now() > deadlineMs) throw new Error(`Waited ${timeoutMs} ms for ${what}${lastError}`);
    await sleep(everyMs);
  }
}
