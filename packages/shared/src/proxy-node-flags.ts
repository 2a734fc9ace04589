/** Node flags for sidecars and activators. A small young generation trades a little CPU for much less memory. */
export const PROXY_NODE_FLAGS: readonly string[] = ['--max-semi-space-size=4'];
