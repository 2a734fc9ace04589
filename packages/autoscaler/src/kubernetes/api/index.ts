export { type CallOptions, FIELD_MANAGER, KubeClient, loadKubeConfig } from './client.ts';
export * from './cluster-cache.ts';
export { ApiError, hasStatus, isConflict, isNotFound, isTransient } from './errors.ts';
export * from './objects.ts';
export * from './resources.ts';
export { slimPod } from './slim.ts';
export { WatchCache, type WatchOptions, type WatchParts } from './watch-cache.ts';
