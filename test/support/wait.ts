import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_MS = 60_000;

/** Polls until `probe` gives something truthy. `context` explains a timeout. */
export async function until<Value>(
  probe: () => Value | Promise<Value>,
  context = () => String(probe),
): Promise<NonNullable<Value>> {
  for (const endMs = performance.now() + PATIENCE_MS; performance.now() < endMs; await sleep(100)) {
    const value = await probe();
    if (value) return value;
  }
  throw new Error(`Timed out waiting for ${context()}`);
}
