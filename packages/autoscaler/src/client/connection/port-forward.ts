import { Duplex, PassThrough } from 'node:stream';
import { type KubeConfig, PortForward } from '@kubernetes/client-node';

/** A connection to a pod's loopback port through the API server. Unlike kubectl's, it opens no local port. */
export function dialPod(config: KubeConfig, pod: { namespace: string; name: string }, port: number): Duplex {
  const [toPod, fromPod, complaints] = [new PassThrough(), new PassThrough(), new PassThrough()];
  const connection = Duplex.from({ readable: fromPod, writable: toPod });
  const fail = (why: string): void => {
    const hint = why.endsWith('403') ? `; you need access to pods/portforward in ${pod.namespace}` : '';
    connection.destroy(new Error(`the port-forward failed: ${why}${hint}`));
  };
  complaints.on('data', (text: Buffer) => fail(text.toString()));
  new PortForward(config).portForward(pod.namespace, pod.name, [port], fromPod, complaints, toPod).then(
    (opened) => {
      const socket = typeof opened === 'function' ? opened() : opened;
      socket?.on('close', () => fromPod.end());
      if (connection.destroyed) socket?.terminate();
      else connection.on('close', () => socket?.terminate());
    },
    // The library rejects with a WebSocket event, which is not an Error.
    ({ message }: { message: string }) => fail(message),
  );
  return connection;
}
