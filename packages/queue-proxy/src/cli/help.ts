import type { Role } from '@tidegate/shared/protocol';
import { FLAGS } from './flags.ts';

function describe(role: Role | undefined): string {
  return [...FLAGS]
    .filter(([, flag]) => flag.role === role)
    .map(([name, { value, help }]) => `  --${name}${value ? ` ${value}` : ''}\n      ${help}`)
    .join('\n');
}

export function helpText(): string {
  return `Usage: queue-proxy.js --port PORT --upstream-port PORT [options]
       queue-proxy.js --role activator --autoscaler URL [options]

Tidegate's proxy. As a sidecar it counts, limits and queues the requests of one app.
As an activator it holds requests until a pod has room. SIGTERM drains either.

Options:
${describe(undefined)}

Sidecar options (an autoscaler's settings replace those given here):
${describe('sidecar')}

Activator options:
${describe('activator')}

Examples:
  Let the app on port 3000 work on 4 requests at a time, and queue the rest:
    node queue-proxy.js --port 8080 --upstream-port 3000 --container-concurrency 4

  Serve metrics on port 9090, and be ready when the app's /ready is:
    node queue-proxy.js --port 8080 --upstream-port 3000 --admin-port 9090 \\
      --readiness-probe '{"httpGet":{"path":"/ready","port":3000}}'
`;
}
