import { once } from 'node:events';
import { request } from 'node:http';
import { createInterface } from 'node:readline';

/** Rejects unless the answer is 200. */
export async function getJson(url: string): Promise<any> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} answered ${response.status}: ${await response.text()}`);
  return response.json();
}

/** A request that stays in the fixture app until `finish`. Resolves once a replica has it. */
export async function hold(url: string) {
  const outgoing = request(url, { method: 'POST', agent: false });
  outgoing.on('error', () => {}).write('start');
  const [response] = await once(outgoing, 'response');
  if (response.statusCode !== 200) throw new Error(`${url} answered ${response.statusCode}`);
  const reader = createInterface(response).on('error', () => {});
  const lines = reader[Symbol.asyncIterator]();
  const about: { replica: string; pid: number; peak: number } = JSON.parse((await lines.next()).value);
  return {
    ...about,
    /** Resolves with the app's last word, which is `done`. */
    async finish() {
      outgoing.end();
      return (await lines.next()).value;
    },
  };
}

/** Callers that each send their next request when the last one is answered. */
export function startLoad(url: string, callers: number, serviceMs = 500) {
  const answers: any[] = [];
  const failures: string[] = [];
  let isRunning = true;
  const finished = Promise.all(
    Array.from({ length: callers }, async () => {
      while (isRunning) answers.push(await getJson(`${url}/?ms=${serviceMs}`));
    }).map((caller) => caller.catch((error) => failures.push(`${error.message} ${error.cause ?? ''}`))),
  );
  return {
    answers,
    async stop() {
      isRunning = false;
      await finished;
      return { answers, failures };
    },
  };
}
