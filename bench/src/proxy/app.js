// The app behind every proxy. Arguments: its port, and `http2` to speak that.
import http from 'node:http';
import http2 from 'node:http2';

const [port, protocol] = process.argv.slice(2);
const bodies = { '/small': Buffer.alloc(128, 'x'), '/large': Buffer.alloc(1024 * 1024, 'x') };

function answer(request, response) {
  const body = bodies[request.url] ?? bodies['/small'];
  request.resume().on('end', () => {
    response.writeHead(200, { 'content-type': 'text/plain', 'content-length': body.length });
    response.end(body);
  });
}

const server =
  protocol === 'http2' ? http2.createServer(answer) : http.createServer({ keepAliveTimeout: 0 }, answer);
server.on('sessionError', () => {});
server.listen({ port: Number(port), host: '127.0.0.1', backlog: 8192 });
