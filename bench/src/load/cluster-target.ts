import { app, install } from '../../../e2e/support/index.ts';
import type { Target } from './target.ts';

/** Installs the chart as the end-to-end tests do, with their images, into namespaces of its own. */
export async function clusterTarget(): Promise<Target> {
  const teardowns: (() => unknown)[] = [];
  const close = async (): Promise<void> => {
    for (const teardown of teardowns.splice(0).reverse()) await teardown();
  };
  // The part of a test that the harness uses.
  const scope = {
    name: 'bench:load',
    teardown: (run: () => unknown) => teardowns.push(run),
    setTimeout() {},
    passing: () => true,
  } as unknown as Parameters<typeof install>[0];

  try {
    const release = await install(scope, 'load');
    const adminUrl = await release.forwardAdmin(scope);
    const { apps } = release;
    let deployed = 0;
    return {
      async deploy(settings) {
        const name = `web-${++deployed}`;
        await apps.apply(app(name, { settings }));
        return {
          url: await apps.untilServing(name),
          detailUrl: `${adminUrl}/api/v1/services/${apps.name}/${name}`,
          async remove() {
            await apps.kubectl('delete', 'service,deployment', name, '--cascade=foreground');
          },
        };
      },
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
