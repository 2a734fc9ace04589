import type { FastifyInstance } from 'fastify';

/** The dashboard's files by URL path. The build defines it, so it does not exist when running from source. */
declare const BUNDLED_DASHBOARD: Readonly<Record<string, { type: string; text: string }>> | undefined;

const NOT_BUILT = 'The dashboard is part of the bundle. Run `pnpm build` and start dist/tidegate.js.\n';

const HEADERS = {
  'content-security-policy': [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; '),
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  // One forwarded port may lead to another version of Tidegate tomorrow.
  'cache-control': 'no-cache',
};

export function registerDashboard(app: FastifyInstance): void {
  const hiddenFromOpenApi = { schema: { hide: true } as object };
  if (typeof BUNDLED_DASHBOARD === 'undefined') {
    app.get('/', hiddenFromOpenApi, (_request, reply) => reply.code(404).send(NOT_BUILT));
    return;
  }
  for (const [path, { type, text }] of Object.entries(BUNDLED_DASHBOARD)) {
    app.get(path, hiddenFromOpenApi, (_request, reply) =>
      reply.headers(HEADERS).type(`${type}; charset=utf-8`).send(text),
    );
  }
}
