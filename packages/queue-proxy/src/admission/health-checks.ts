import type { Exchange } from '../forward/exchange.ts';

/** The path is compared as it was sent, so no other spelling can pass as a health check and skip the limit. */
export function isHealthCheck({ method, target }: Exchange, paths: readonly string[]): boolean {
  if (paths.length === 0 || (method !== 'GET' && method !== 'HEAD')) return false;
  const query = target.indexOf('?');
  return paths.includes(query === -1 ? target : target.slice(0, query));
}
