/** Kubernetes' `HTTPGetAction`, with its defaults filled in. */
export interface HttpGet {
  kind: 'http';
  host: string;
  port: number;
  path: string;
  isTls: boolean;
  headers: [name: string, value: string][];
}

export type Check =
  | HttpGet
  | { kind: 'tcp'; host: string; port: number }
  | { kind: 'grpc'; host: string; port: number; service: string };

/** Kubernetes' `Probe`, with its defaults filled in. */
export interface Probe {
  check: Check;
  initialDelayMs: number;
  periodMs: number;
  timeoutMs: number;
  successThreshold: number;
  failureThreshold: number;
  /** Ours, not the app's. An app that is merely too busy to accept must not be taken out for it. */
  isImplied?: boolean;
}

export function listeningProbe(host: string, port: number): Probe {
  return {
    check: { kind: 'tcp', host, port },
    initialDelayMs: 0,
    periodMs: 2000,
    timeoutMs: 1000,
    successThreshold: 1,
    failureThreshold: 1,
    isImplied: true,
  };
}
