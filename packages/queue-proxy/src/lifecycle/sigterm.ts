/**
 * Resolves at the first SIGTERM. `main` imports this before anything else: a container's first process never
 * hears of a signal that came before it had a handler, and the kubelet sends only one.
 */
export const sigterm = new Promise<void>((resolve) => process.on('SIGTERM', () => resolve()));
