// The app of a local load test: it answers after ?ms=N.
import { createServer } from 'node:http';

createServer((request, response) => {
  const ms = Number(new URL(request.url, 'http://app').searchParams.get('ms'));
  setTimeout(() => response.end('ok\n'), ms);
}).listen(Number(process.env.PORT), '127.0.0.1');
