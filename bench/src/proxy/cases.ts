export interface Case {
  path: '/small' | '/large';
  /** Requests open at once. On HTTP/1.1 each has a connection. */
  concurrency: number;
  warmUpRequests: number;
  /** Makes it a POST. */
  uploadBytes?: number;
  http2?: boolean;
}

export const CASES = {
  small: { path: '/small', concurrency: 64, warmUpRequests: 20_000 },
  post: { path: '/small', concurrency: 64, uploadBytes: 1024, warmUpRequests: 10_000 },
  'download-1mib': { path: '/large', concurrency: 64, warmUpRequests: 300 },
  'upload-1mib': { path: '/small', concurrency: 64, uploadBytes: 1024 * 1024, warmUpRequests: 300 },
  http2: { path: '/small', concurrency: 64, http2: true, warmUpRequests: 10_000 },
  'connections-2000': { path: '/small', concurrency: 2000, warmUpRequests: 10_000 },
} as const satisfies Record<string, Case>;

export type CaseName = keyof typeof CASES;
