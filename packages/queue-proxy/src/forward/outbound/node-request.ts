import type { ClientRequest, IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { NO_HEADERS, toPairs } from '../headers.ts';
import type { Reach, Transit } from '../transit.ts';

/** Ties a `node:http` request to its exchange: the body one way, responses the other, and the failure of either. */
export function relayRequest(request: ClientRequest, transit: Transit): void {
  let reach: Reach = 'unsent';
  /** The exchange has had its response, its failure or its tunnel from this request. */
  let settled = false;
  let response: IncomingMessage | undefined;

  const abort = (): void => {
    settled = true;
    request.destroy();
  };
  const fail = (error: Error): void => {
    // A complete response may still be waiting for a slow client.
    if (!settled && !response?.complete) transit.fail(error, reach);
  };

  /** The body stays untouched until there is a connection, so that the request can still go elsewhere. */
  function onConnected(): void {
    reach = request.reusedSocket ? 'sent-on-reused' : 'sent';
    if (request.writableEnded) return;
    if (transit.bodyBytes === 0) return void request.end();
    request.flushHeaders();
    transit.upload(request, (trailers) => {
      if (trailers !== NO_HEADERS) request.addTrailers(toPairs(trailers));
      request.end();
    });
  }

  function onResponse(incoming: IncomingMessage): void {
    response = incoming;
    reach = 'sent';
    incoming.on('error', fail);
    transit.resume = () => incoming.resume();
    transit.head(incoming.statusCode!, incoming.statusMessage!, incoming.rawHeaders);
    incoming.on('data', (chunk: Buffer) => settled || transit.data(chunk) || incoming.pause());
    incoming.on('end', () => {
      if (settled) return;
      settled = true;
      if (request.writableEnded || request.destroyed) transit.abort = undefined;
      else keepUploading();
      transit.end(incoming.rawTrailers);
    });
  }

  /** Node stops passing `drain` on once the response has ended. */
  function keepUploading(): void {
    const { socket } = request;
    const onDrain = (): boolean => request.emit('drain');
    socket?.on('drain', onDrain);
    if (!socket?.writableNeedDrain) onDrain();
    request.once('close', () => socket?.off('drain', onDrain));
  }

  transit.abort = abort;
  request.maxHeadersCount = 0;
  request.on('socket', (socket: Socket) =>
    socket.connecting ? socket.once('connect', onConnected) : onConnected(),
  );
  request.on('information', ({ statusCode, statusMessage, rawHeaders }) => {
    reach = 'sent';
    if (!settled) transit.interim(statusCode, statusMessage, rawHeaders);
  });
  request.on('response', onResponse).on('error', fail);
  request.on('close', () => {
    if (transit.abort === abort) fail(new Error('The upstream closed the connection'));
    // What is left of an upload has nowhere to go, but must be read for the client to get its response.
    if (reach !== 'unsent' && transit.bodyBytes !== 0) transit.body.unpipe(request).resume();
  });
}
