import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import type { Writable } from 'node:stream';
import t from 'tap';
import { fetchRaw, head, HOST, httpApp, listen, plateau, proxyTo, rawClient, until } from './support.ts';

const MEBIBYTE = Buffer.alloc(1 << 20);
const FLOOD_MEBIBYTES = 64;

/** Writes as fast as `sink` takes it, and returns a reader of the progress. */
function flood(sink: Writable): () => number {
  let written = 0;
  const pour = (): void => {
    while (written < FLOOD_MEBIBYTES) if ((written++, !sink.write(MEBIBYTE))) return;
    sink.end();
  };
  sink.on('drain', pour);
  pour();
  return () => written;
}

async function countBytes(source: AsyncIterable<Buffer>): Promise<number> {
  let bytes = 0;
  for await (const chunk of source) bytes += chunk.length;
  return bytes;
}

t.jobs = 4;

t.test('the head of an event stream, and each event, pass at once', async (t) => {
  let events!: http.ServerResponse;
  const app = await httpApp(t, (_request, response) => {
    events = response.writeHead(200, { 'Content-Type': 'text/event-stream' });
    response.flushHeaders();
  });
  const client = rawClient((await proxyTo(t, app.port)).port, head('GET /'));
  t.match(await client.sees('\r\n\r\n'), 'text/event-stream');
  events.write('data: 1\n\n');
  t.match(await client.sees('data: 1'), 'data: 1\n\n');
});

for (const [name, headers] of Object.entries({ chunked: {}, sized: { 'Content-Length': 6 } })) {
  t.test(`a ${name} upload and its response take turns`, async (t) => {
    const app = await httpApp(t, (request, response) => (response.flushHeaders(), request.pipe(response)));
    const { port } = await proxyTo(t, app.port);
    const request = http.request({ host: HOST, port, method: 'POST', headers, agent: false });
    request.flushHeaders();
    const [response] = await once(request, 'response');
    const ended = once(response, 'end');
    for (const word of ['one', 'two']) {
      request.write(word);
      t.equal(String(await once(response, 'data')), word);
    }
    request.end();
    await ended;
  });
}

for (const path of ['/', '*']) {
  t.test(`a client that does not read holds the app back (OPTIONS ${path})`, async (t) => {
    let progress = () => 0;
    const app = await httpApp(t, (_request, response) => (progress = flood(response)));
    const { port } = await proxyTo(t, app.port);
    const request = http.request({ host: HOST, port, method: 'OPTIONS', path, agent: false }).end();
    const [response] = await once(request, 'response');
    t.ok((await plateau(() => progress())) < FLOOD_MEBIBYTES - 8);
    t.equal(await countBytes(response), FLOOD_MEBIBYTES << 20);
  });
}

t.test('an app that does not read holds the client back, also after it has answered', async (t) => {
  const accept = (socket: net.Socket) =>
    socket.once('data', () => socket.pause().write('HTTP/1.1 202 Accepted\r\nContent-Length: 0\r\n\r\n'));
  const app = await listen(t, net.createServer(accept));
  const proxy = await proxyTo(t, app.port);
  const socket = net.connect(proxy.port, HOST).resume();
  socket.write(head('POST /', `Content-Length: ${FLOOD_MEBIBYTES << 20}`));
  t.strictSame(await proxy.ended(), ['answered 202']);
  t.ok((await plateau(flood(socket))) < FLOOD_MEBIBYTES - 8);
  t.equal(await countBytes([...app.sockets][0]!), FLOOD_MEBIBYTES << 20);
});

t.test('a refusal in mid-upload arrives, though the app closes without reading', async (t) => {
  const refusal = 'HTTP/1.1 413 Too Large\r\nConnection: close\r\nContent-Length: 2\r\n\r\nno';
  const refuse = (socket: net.Socket) =>
    socket.once('data', () => socket.pause().write(refusal, () => socket.destroy()));
  const proxy = await proxyTo(t, (await listen(t, net.createServer(refuse))).port);
  const agent = new http.Agent({ keepAlive: true, maxSockets: 1 });
  t.teardown(() => agent.destroy());
  for (let i = 0; i < 5; i++) {
    t.match(await fetchRaw(proxy.port, { method: 'POST', agent }, Buffer.alloc(8 << 20)), {
      status: 413,
      text: 'no',
    });
  }
  await until(() => proxy.ends.length === 5);
});
