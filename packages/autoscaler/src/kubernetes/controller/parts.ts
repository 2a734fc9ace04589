import type { Clock } from '@tidegate/shared/clock';
import type { Logger } from '@tidegate/shared/log';
import type { BackendPort } from '../../engine/types.ts';
import type { ClusterCache, KubeClient } from '../api/index.ts';
import type { EventRecorder } from '../events.ts';
import type { Installation } from '../installation.ts';
import type { Workloads } from './observe/workloads.ts';
import type { ActivatorPorts } from './sleep/activator-ports.ts';
import type { Activators } from './sleep/activators.ts';
import type { Tracker } from './tracker.ts';

/** What it takes to read and change the cluster. `tidegate release` has no more than this. */
export interface ClusterParts {
  client: KubeClient;
  cache: ClusterCache;
  workloads: Workloads;
  events: EventRecorder;
  clock: Clock;
  log: Logger;
}

/** What the controller's steps work with. */
export interface StepParts extends ClusterParts {
  installation: Installation;
  engine: BackendPort;
  tracker: Tracker;
  activators: Activators;
  ports: ActivatorPorts;
}
