import { createHmac, timingSafeEqual } from 'node:crypto';
import type { Identity } from '../engine/types.ts';

/** `ROLE:ID:SIGNATURE`. Each child gets its own, so that none can report as another. */
export function tokenFor(secret: string, { role, id }: Identity): string {
  const claim = `${role}:${id}`;
  return `${claim}:${createHmac('sha256', secret).update(claim).digest('base64url')}`;
}

export function identityOf(secret: string, token: string): Identity | null {
  const [role, id = ''] = token.split(':', 2);
  if (role !== 'sidecar' && role !== 'activator') return null;
  const expected = Buffer.from(tokenFor(secret, { role, id }));
  const given = Buffer.from(token);
  return given.length === expected.length && timingSafeEqual(given, expected) ? { role, id } : null;
}
