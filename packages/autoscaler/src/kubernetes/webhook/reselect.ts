import type { V1Service } from '@kubernetes/client-node';
import { originalTarget } from '../controller/adoption/target-ports.ts';
import { OwnerState, parseStored, STATE_ANNOTATION } from '../controller/stored.ts';

/**
 * A Service whose selector changes, as in a blue-green switch, meets pods that lack the port names we gave it.
 * It gets the user's numbers back in the same write, so that it is never without endpoints.
 */
export function withOriginalTargets(service: V1Service): V1Service {
  const stored = parseStored(OwnerState, service.metadata?.annotations?.[STATE_ANNOTATION]);
  const changed = structuredClone(service);
  for (const port of changed.spec?.ports ?? []) port.targetPort = originalTarget(port, stored?.targetPorts);
  return changed;
}
