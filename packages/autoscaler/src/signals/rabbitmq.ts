import type { Signal } from './signal.ts';
import type { SourceClient } from './source-client.ts';
import { chooseSource, type Source } from './sources.ts';

interface QueueAnswer {
  messages_ready?: unknown;
  messages_unacknowledged?: unknown;
}

export function rabbitmqSignal(sources: readonly Source[], client: SourceClient): Signal {
  return {
    intervalMs: 1000,
    async read({ settings }, _target, deadline) {
      const source = chooseSource(sources, 'rabbitmq', settings);
      const vhost = source.url.searchParams.get('vhost') ?? '/';
      const queue = settings.queue ?? '';
      const path = `api/queues/${encodeURIComponent(vhost)}/${encodeURIComponent(queue)}`;
      const answer = await client.get(source, path, {}, deadline);
      if (answer.status === 404)
        throw answer.refusal(`there is no queue "${queue}" in the virtual host ${vhost}`);
      if (answer.status !== 200) throw answer.refusal();
      const { messages_ready: ready, messages_unacknowledged: unacknowledged } = (answer.body ??
        {}) as QueueAnswer;
      if (typeof ready !== 'number' || typeof unacknowledged !== 'number')
        return { unknown: 'the broker has no message counts for the queue' };
      return { value: ready + unacknowledged };
    },
  };
}
