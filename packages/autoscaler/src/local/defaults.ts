export const LOOPBACK = '127.0.0.1';
export const LOCAL_NAMESPACE = 'local';
/** Not 9090, which a Prometheus on the same machine would have. */
export const DEFAULT_ADMIN_PORT = 9070;
/** A replica is two processes on the user's own machine, so a burst of load must not start hundreds. */
export const DEFAULT_MAX_SCALE = 20;
/** The most replicas of one service, whatever the settings say. */
export const MAX_REPLICAS = 1000;

/** Settings whose default differs from a cluster's. The activator is the only caller and follows routes at once. */
export const RUN_DEFAULTS = { 'drain-quiet-period': '250ms' } as const;
