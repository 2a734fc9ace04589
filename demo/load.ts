import { Agent, get } from 'node:http';

const REQUEST_TIMEOUT_MS = 30_000;

export interface LoadResult {
  /** Of the successful requests, in the order in which they ended. */
  latenciesMs: number[];
  failures: string[];
}

/** Keeps `concurrency` requests in flight until `signal` aborts. A caller whose request fails gives up. */
export async function keepBusy(url: string, concurrency: number, signal: AbortSignal): Promise<LoadResult> {
  const agent = new Agent({ keepAlive: true });
  const result: LoadResult = { latenciesMs: [], failures: [] };
  const call = async (): Promise<void> => {
    while (!signal.aborted) {
      const startMs = performance.now();
      await request(url, agent);
      result.latenciesMs.push(performance.now() - startMs);
    }
  };
  const callers = Array.from({ length: concurrency }, () =>
    call().catch((error: Error) => void result.failures.push(error.message)),
  );
  await Promise.all(callers);
  agent.destroy();
  return result;
}

function request(url: string, agent: Agent): Promise<void> {
  return new Promise((resolve, reject) => {
    get(url, { agent, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) }, (response) => {
      if (response.statusCode !== 200) reject(new Error(`status ${response.statusCode}`));
      response.on('error', reject).on('end', resolve).resume();
    }).on('error', reject);
  });
}
