import { UsageError, UserError } from '@tidegate/shared/errors';
import type { ServiceDefinition } from './config/definition.ts';
import { resolveLocalSettings } from './config/settings.ts';
import type { RunOptions } from './options.ts';
import { type PortPool, requireFreePort } from './ports.ts';

/** Finds what can be found before any process starts. Returns the services with a real port in place of 0. */
export async function preflight(options: RunOptions, ports: PortPool): Promise<ServiceDefinition[]> {
  const { services, host, adminHost, adminPort } = options;
  if (process.platform === 'win32') throw new UserError('run needs process groups; on Windows, use WSL');
  for (const service of services) {
    checkSettings(service, options);
    if (adminPort && service.port === adminPort) {
      throw new UsageError(`--admin-port and ${service.portSetting} are both ${adminPort}, but must differ`);
    }
  }
  for (const { port, portSetting } of services) {
    if (port !== undefined) await requireFreePort(host, port, portSetting);
  }
  await requireFreePort(adminHost, adminPort ?? 0, '--admin-port');
  return Promise.all(
    services.map(async (service) =>
      service.port === 0 ? { ...service, port: await ports.take(host) } : service,
    ),
  );
}

function checkSettings(service: ServiceDefinition, { sources }: RunOptions): void {
  try {
    resolveLocalSettings(service, sources);
  } catch (error) {
    if (service.file === undefined || !(error instanceof UsageError)) throw error;
    throw new UsageError(`${service.file}, service ${service.name}: ${error.message}`);
  }
}
