/** Node flags for sidecars and activators. The chart repeats them for the activator. */
export const PROXY_NODE_FLAGS: readonly string[] = [
  // A small young generation trades a little CPU for much less memory.
  '--max-semi-space-size=4',
  // Optimising undici's WebAssembly parser takes 10 MiB or more, and CPU while the first requests wait.
  '--liftoff-only',
];
