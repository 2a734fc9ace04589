import { once } from 'node:events';
import { promisify } from 'node:util';
import grpc from '@grpc/grpc-js';
import t, { type Test } from 'tap';
import { compare, deadPort, HOST, httpApp, proxyTo, until } from './support.ts';

const encode = (text: string) => Buffer.from(text);
const decode = (bytes: Buffer) => bytes.toString();

async function grpcApp(t: Test) {
  const server = new grpc.Server();
  const app = { port: 0, server, cancelled: 0 };
  const unary: grpc.handleUnaryCall<string, string> = (call, reply) => {
    const trailers = new grpc.Metadata();
    trailers.set('echo-bin', call.metadata.get('blob-bin')[0] ?? Buffer.alloc(0));
    if (call.request === 'fail')
      reply({ code: grpc.status.NOT_FOUND, details: 'no such thing: é', metadata: trailers });
    else reply(null, call.request.toUpperCase(), trailers);
  };
  const chat: grpc.handleBidiStreamingCall<string, string> = (call) => {
    call.on('data', (text: string) => (text === 'stop' ? call.end() : call.write(`${text}!`)));
    call.on('end', () => call.end()).on('cancelled', () => app.cancelled++);
  };
  server.register('/test/Unary', unary, encode, decode, 'unary');
  server.register('/test/Chat', chat, encode, decode, 'bidi');
  app.port = await promisify(server.bindAsync.bind(server))(
    `${HOST}:0`,
    grpc.ServerCredentials.createInsecure(),
  );
  t.teardown(() => server.forceShutdown());
  return app;
}

function client(t: Test, port: number) {
  const options = { 'grpc.enable_http_proxy': 0 };
  const channel = new grpc.Client(`${HOST}:${port}`, grpc.credentials.createInsecure(), options);
  t.teardown(() => channel.close());
  return channel;
}

const statusOf = (call: NodeJS.EventEmitter) =>
  new Promise<grpc.StatusObject>((resolve) => call.on('error', () => {}).on('status', resolve));

async function unary(t: Test, port: number, text: string, path = '/test/Unary') {
  const metadata = new grpc.Metadata();
  metadata.set('blob-bin', Buffer.from([0, 255]));
  let reply: string | undefined;
  const call = client(t, port).makeUnaryRequest(
    path,
    encode,
    decode,
    text,
    metadata,
    (_error, value) => (reply = value),
  );
  const { code, details, metadata: trailers } = await statusOf(call);
  return { reply, code, details, echo: trailers.get('echo-bin') };
}

const chat = (t: Test, port: number) => client(t, port).makeBidiStreamRequest('/test/Chat', encode, decode);

t.test('gRPC looks the same through the proxy', async (t) => {
  const { port } = await grpcApp(t);
  t.match(await compare(t, port, 'unary', (port) => unary(t, port, 'hi')), { reply: 'HI', code: 0 });
  await compare(
    t,
    port,
    'a large message',
    async (port) => (await unary(t, port, 'x'.repeat(3_000_000))).reply?.length,
  );
  t.match(await compare(t, port, 'trailers only', (port) => unary(t, port, 'fail')), {
    code: grpc.status.NOT_FOUND,
  });
  await compare(t, port, 'an unknown method', (port) => unary(t, port, '', '/test/Missing'));
  for (const ender of ['client', 'server']) {
    const seen = await compare(t, port, `a stream that the ${ender} ends`, async (port) => {
      const call = chat(t, port);
      const replies = [];
      for (const word of ['a', 'b']) replies.push((call.write(word), await once(call, 'data')));
      if (ender === 'client') call.end();
      else call.write('stop');
      return [replies.join(), (await statusOf(call)).code];
    });
    t.strictSame(seen, ['a!,b!', 0]);
  }
});

t.test('cancelling reaches the app, and its death reaches the client', async (t) => {
  const app = await grpcApp(t);
  const proxy = await proxyTo(t, app.port);
  const [cancelled, orphaned] = [chat(t, proxy.port), chat(t, proxy.port)];
  for (const call of [cancelled, orphaned]) await (call.write('a'), once(call, 'data'));
  cancelled.on('error', () => {}).cancel();
  await until(() => app.cancelled === 1);
  await proxy.ended();
  app.server.forceShutdown();
  t.not((await statusOf(orphaned)).code, grpc.status.OK);
  t.equal((await proxy.ended(2))[1], 'upstream-failed 200');
});

t.test('our own refusals are gRPC statuses', async (t) => {
  const { UNAVAILABLE, DEADLINE_EXCEEDED } = grpc.status;
  for (const [status, code] of [
    [503, UNAVAILABLE],
    [504, DEADLINE_EXCEEDED],
  ] as const) {
    const proxy = await proxyTo(t, await deadPort(t), {
      onExchange: (exchange) => exchange.respond(status, '100% full.\n'),
    });
    t.match(await unary(t, proxy.port, 'hi'), { code, details: '100% full.' });
    t.strictSame(await proxy.ended(), [`answered ${status}`]);
  }
  const forward = { onUndelivered: () => t.fail('an app that answers in HTTP/1.1 has been reached') };
  const http1Only = await proxyTo(t, (await httpApp(t, () => {})).port, { forward });
  t.match(await unary(t, http1Only.port, 'hi'), { code: UNAVAILABLE, details: /failed to answer/ });
  const down = await proxyTo(t, await deadPort(t));
  t.match(await unary(t, down.port, 'hi'), { code: UNAVAILABLE, details: /could not be reached/ });
});
