import type { AddressInfo } from 'node:net';
import type { FastifyInstance } from 'fastify';
import { DEFAULT_ADMIN_PORT } from './defaults.ts';
import { listenError } from './ports.ts';

/** Resolves with the port. When none was asked for and the default is taken, any free one will do. */
export async function listenAsAdmin(server: FastifyInstance, host: string, port?: number): Promise<number> {
  try {
    await server.listen({ host, port: port ?? DEFAULT_ADMIN_PORT });
    return (server.server.address() as AddressInfo).port;
  } catch (error) {
    if (port === undefined) return listenAsAdmin(server, host, 0);
    throw listenError(error, host, port, '--admin-port');
  }
}
