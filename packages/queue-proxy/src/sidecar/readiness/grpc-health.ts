// Both messages of grpc.health.v1 have a single field, which does not justify a gRPC library in every pod.
const FRAME_HEADER_BYTES = 5;
const SERVICE_FIELD = 0x0a;
const STATUS_SERVING = Buffer.from([0x08, 0x01]);
const MAX_REPLY_BYTES = 1024;

/** Resolves if `grpc.health.v1.Health/Check` says SERVING. */
export function checkGrpcHealth(origin: string, service: string, signal: AbortSignal): Promise<void> {
  const session = process.getBuiltinModule('node:http2').connect(origin);
  return new Promise<void>((resolve, reject) => {
    session.on('error', reject);
    const call = session.request(
      {
        ':method': 'POST',
        ':path': '/grpc.health.v1.Health/Check',
        'content-type': 'application/grpc',
        te: 'trailers',
      },
      { signal },
    );
    let reply = Buffer.alloc(0);
    let status: unknown;
    call.on('response', (headers) => (status = headers['grpc-status']));
    call.on('trailers', (trailers) => (status = trailers['grpc-status']));
    call.on('data', (chunk: Buffer) => (reply = Buffer.concat([reply, chunk]).subarray(0, MAX_REPLY_BYTES)));
    call.on('error', (error) => reject(error.cause ?? error));
    call.on('close', () => {
      const message = reply.subarray(FRAME_HEADER_BYTES, FRAME_HEADER_BYTES + STATUS_SERVING.length);
      if (status === '0' && message.equals(STATUS_SERVING)) resolve();
      else reject(new Error(status === '0' ? 'not serving' : `gRPC status ${String(status)}`));
    });
    call.end(encodeRequest(service));
  }).finally(() => session.destroy());
}

function encodeRequest(service: string): Buffer {
  const name = Buffer.from(service);
  const length = name.length < 0x80 ? [name.length] : [(name.length & 0x7f) | 0x80, name.length >> 7];
  const frame = Buffer.from([0, 0, 0, 0, 0, SERVICE_FIELD, ...length, ...name]);
  frame.writeUInt32BE(frame.length - FRAME_HEADER_BYTES, 1);
  return frame;
}
