import { systemClock } from '@tidegate/shared/clock';
import type { Address } from '@tidegate/shared/protocol';
import type { Upstream, UpstreamOptions } from './exchange.ts';

import { CONNECT_TIMEOUT_MS, SMALL_BODY_BYTES } from './limits.ts';
import type { Destination } from './outbound/dial.ts';
import type { Http2Pool } from './outbound/http2-pool.ts';
import { NodeHttpPool } from './outbound/node-http-pool.ts';
import { gatherSmallBody } from './outbound/small-body.ts';
import { UndiciPool } from './outbound/undici-pool.ts';
import type { Http2Transit, Transit, TunnelTransit } from './transit.ts';

/** Runs `use` with a module that most apps never need, unless the exchange ends while that loads. */
function withModule<Module>(transit: Transit, loading: Promise<Module>, use: (module: Module) => void): void {
  let aborted = false;
  transit.abort = () => (aborted = true);
  loading.then((module) => aborted || use(module)).catch((error: Error) => transit.fail(error, 'sent'));
}

/** Chooses the library that can carry each request unchanged. */
class Carriers implements Upstream {
  readonly address: Address;
  private readonly destination: Destination;
  private readonly undici: UndiciPool;
  private readonly nodeHttp: NodeHttpPool;
  private http2: Http2Pool | undefined;
  private closed = false;

  constructor(destination: Destination) {
    this.address = destination.address;
    this.destination = destination;
    this.undici = new UndiciPool(destination);
    this.nodeHttp = new NodeHttpPool(destination);
  }

  send(transit: Transit): void {
    if (transit.kind === 'http1') this.sendHttp1(transit);
    else if (transit.kind === 'http2') this.sendHttp2(transit as Http2Transit);
    else this.sendTunnel(transit as TunnelTransit);
  }

  close(): void {
    this.closed = true;
    this.undici.close();
    this.nodeHttp.close();
    this.http2?.close();
  }

  private sendHttp1(transit: Transit): void {
    const { bodyBytes } = transit;
    const { hasHost, hasExpect } = transit.request;
    const isOrdinary = hasHost && !hasExpect && transit.target.startsWith('/');
    if (!isOrdinary || bodyBytes > SMALL_BODY_BYTES) {
      this.nodeHttp.send(transit);
    } else if (bodyBytes === 0 || transit.wholeBody) {
      this.undici.send(transit);
    } else {
      gatherSmallBody(transit, this.destination.clock, () =>
        (transit.wholeBody ? this.undici : this.nodeHttp).send(transit),
      );
    }
  }

  private sendHttp2(transit: Http2Transit): void {
    if (this.http2) return this.http2.send(transit);
    withModule(transit, import('./outbound/http2-pool.ts'), ({ Http2Pool }) => {
      this.http2 ??= new Http2Pool(this.destination, (translated) => this.sendHttp1(translated));
      if (this.closed) this.http2.close();
      this.http2.send(transit);
    });
  }

  private sendTunnel(transit: TunnelTransit): void {
    if (!transit.isWebSocket || transit.bodyBytes !== 0) return this.nodeHttp.tunnel(transit);
    withModule(transit, import('./outbound/websocket.ts'), ({ openWebSocket }) =>
      openWebSocket(this.destination, transit),
    );
  }
}

export function createUpstream(address: Address, options: UpstreamOptions = {}): Upstream {
  const { clock = systemClock, connectTimeoutMs = CONNECT_TIMEOUT_MS } = options;
  return new Carriers({ address, clock, connectTimeoutMs });
}
