import { timingSafeEqual } from 'node:crypto';

/** Carries a `Hop` between a sidecar and an activator. It is removed from whatever a caller sends. */
export const HOP_HEADER = 'tidegate-hop';
/** Between our own processes, a slow connection means a peer that is gone. One lost SYN is still forgiven. */
export const PEER_CONNECT_TIMEOUT_MS = 1500;

export interface Hop {
  /** `namespace/name`. */
  service: string;
  /** To a sidecar, the app's port. To an activator, the name of the Service port, which may be empty. */
  port: string;
  /** The slot that the sidecar granted, or 0. */
  slot: number;
  credential: string;
}

export function formatHop({ service, port, slot, credential }: Hop): string {
  return `${service};${port};${slot};${credential}`;
}

export function parseHop(header: string | undefined): Hop | undefined {
  const [service, port, slot, credential] = header?.split(';') ?? [];
  if (!service || port === undefined || !credential) return undefined;
  return { service, port, slot: Number(slot), credential };
}

export function isAuthentic(hop: Hop, credential: string): boolean {
  const given = Buffer.from(hop.credential);
  const expected = Buffer.from(credential);
  return given.length === expected.length && timingSafeEqual(given, expected);
}
