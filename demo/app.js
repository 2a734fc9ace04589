// The sample app. Each request takes 500 ms, as if it waited for a database.
import { createServer } from 'node:http';

createServer((_request, response) => {
  setTimeout(() => response.end(`Hello from ${process.env.TIDEGATE_REPLICA}\n`), 500);
}).listen(Number(process.env.PORT), '127.0.0.1');
