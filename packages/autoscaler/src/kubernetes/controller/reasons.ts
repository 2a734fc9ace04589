import type { Warning } from '../../engine/types.ts';
import type { Notice } from '../events.ts';

/** The controller's own warnings. In an Event's reason, a code is in PascalCase. */
export const WARNING_CODES = [
  'invalid-setting',
  'no-workload',
  'ambiguous-workload',
  'needs-service',
  'system-namespace',
  'port-not-found',
  'port-bypass',
  'sidecar-missing',
  'direct-connections',
  'restart-needed',
  'webhook-unreachable',
  'rival-writer',
  'pod-unschedulable',
  'pods-not-created',
  'pod-not-starting',
  'cannot-sleep',
  'unproxied-ports',
  'held-at-zero',
  'write-failed',
  'release-incomplete',
] as const;
export type WarningCode = (typeof WARNING_CODES)[number];

export const NORMAL_REASONS = [
  'Adopted',
  'Restarted',
  'PortSwitched',
  'ScaledUp',
  'ScaledDown',
  'Released',
] as const;

export function warning(code: WarningCode, message: string): Warning {
  return { code, message };
}

export function normal(reason: (typeof NORMAL_REASONS)[number], message: string): Notice {
  return { type: 'Normal', reason, message };
}

export function noticeOf({ code, message }: Warning): Notice {
  const reason = code.replace(/(?:^|-)(\w)/g, (_, letter: string) => letter.toUpperCase());
  return { type: 'Warning', reason, message };
}
