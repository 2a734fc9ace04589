/** Names and values in turn, as they were sent. Each character stands for one byte. */
export type HeaderList = string[];

export const NO_HEADERS: HeaderList = [];

/** The length of a body that ends when its sender says so. */
export const STREAMED = Infinity;

export interface RequestHead {
  /** What goes upstream. */
  headers: HeaderList;

  hasHost: boolean;
  hasExpect: boolean;
}

/** RFC 9110, section 7.6.1. Each protocol puts back the ones that its own hop needs. */
const HOP_BY_HOP = new Set([
  'connection',
  'http2-settings',
  'keep-alive',
  'proxy-connection',
  'te',
  'transfer-encoding',
  'upgrade',
]);

/** Removing one of these because `Connection` names it would change where a message goes or ends. */
const NEVER_NOMINATED = new Set(['content-length', 'host']);

const ENDS_IN_CHUNKED = /(?:^|,)[ \t]*chunked$/i;

function isNamed(name: string, lowerCaseName: string): boolean {
  return name.length === lowerCaseName.length && name.toLowerCase() === lowerCaseName;
}

/** The index of the first header of that name at or after `from`, or -1. */
export function indexOfHeader(headers: HeaderList, lowerCaseName: string, from = 0): number {
  for (let i = from; i < headers.length; i += 2) {
    if (isNamed(headers[i]!, lowerCaseName)) return i;
  }
  return -1;
}

/** All values of a header, joined as a list. */
export function headerValue(headers: HeaderList, lowerCaseName: string): string | undefined {
  let joined: string | undefined;
  for (let i = 0; i < headers.length; i += 2) {
    if (!isNamed(headers[i]!, lowerCaseName)) continue;
    joined = joined === undefined ? headers[i + 1] : `${joined}, ${headers[i + 1]}`;
  }
  return joined;
}

/** Removes every header of that name in place, and returns their joined values. */
export function removeHeader(
  headers: HeaderList,
  lowerCaseName: string,
  separator = ', ',
): string | undefined {
  let joined: string | undefined;
  for (let i = indexOfHeader(headers, lowerCaseName); i >= 0; i = indexOfHeader(headers, lowerCaseName, i)) {
    const value = headers.splice(i, 2)[1];
    joined = joined === undefined ? value : `${joined}${separator}${value}`;
  }
  return joined;
}

/** A copy without the headers that concern only the connection they came on. */
export function endToEnd(headers: HeaderList): HeaderList {
  const kept: HeaderList = [];
  let nominated = '';
  for (let i = 0; i < headers.length; i += 2) {
    const name = headers[i]!;
    const value = headers[i + 1]!;
    const lowerCaseName = name.toLowerCase();
    if (!HOP_BY_HOP.has(lowerCaseName)) kept.push(name, value);
    else if (lowerCaseName === 'connection' && value !== 'keep-alive') nominated += `,${value}`;
  }
  return nominated === '' ? kept : withoutNominated(kept, nominated);
}

function withoutNominated(headers: HeaderList, connection: string): HeaderList {
  const names = new Set(connection.split(',').map((token) => token.trim().toLowerCase()));
  return headers.filter((_, i) => {
    const name = headers[i - (i % 2)]!.toLowerCase();
    return !names.has(name) || NEVER_NOMINATED.has(name);
  });
}

export function isChunked(transferEncoding: string | undefined): boolean {
  return transferEncoding !== undefined && ENDS_IN_CHUNKED.test(transferEncoding);
}

/** Whether two readers could disagree on where an HTTP/1 request ends or whom it is for. Node's parser refuses the other cases. */
export function isAmbiguous(headers: HeaderList, isHttp10: boolean): boolean {
  const host = indexOfHeader(headers, 'host');
  if (host >= 0 && indexOfHeader(headers, 'host', host + 2) >= 0) return true;
  const coding = headerValue(headers, 'transfer-encoding');
  if (coding === undefined) return false;
  return isHttp10 || !isChunked(coding) || indexOfHeader(headers, 'content-length') >= 0;
}

/** The head to send upstream. `peer` is added to `X-Forwarded-For`. */
export function requestHead(
  received: HeaderList,
  peer: string | undefined,
  hopHeaders: readonly string[] | undefined,
): RequestHead {
  const headers = endToEnd(received);
  if (peer !== undefined) {
    const earlier = removeHeader(headers, 'x-forwarded-for');
    headers.push('X-Forwarded-For', earlier ? `${earlier}, ${peer}` : peer);
  }
  if (hopHeaders) headers.push(...hopHeaders);
  const coding = headerValue(received, 'transfer-encoding');
  if (coding !== undefined) headers.push('Transfer-Encoding', coding);
  return {
    headers,

    hasHost: indexOfHeader(headers, 'host') >= 0,
    hasExpect: indexOfHeader(headers, 'expect') >= 0,
  };
}

/** The length of an HTTP/1 request's body. */
export function declaredLength(headers: HeaderList): number {
  if (indexOfHeader(headers, 'transfer-encoding') >= 0) return STREAMED;
  return Number(headerValue(headers, 'content-length') ?? 0);
}

/** Adjusts a list in place so that `node:http` writes it unchanged and does not throw. */
export function suitNodeHttp(headers: HeaderList, chunked: boolean): HeaderList {
  // It refuses to announce trailers that cannot follow.
  if (!chunked) removeHeader(headers, 'trailer');
  // It re-encodes a file name that comes after the length.
  const disposition = indexOfHeader(headers, 'content-disposition');
  if (disposition >= 0 && /[\x80-\xff]/.test(headers[disposition + 1]!)) {
    const length = indexOfHeader(headers, 'content-length');
    if (length >= 0 && length < disposition) headers.push(...headers.splice(length, 2));
  }
  return headers;
}

export function toPairs(headers: HeaderList): [string, string][] {
  const pairs: [string, string][] = [];
  for (let i = 0; i < headers.length; i += 2) pairs.push([headers[i]!, headers[i + 1]!]);
  return pairs;
}

/** For libraries that take an object. Repeats of a name keep their order. */
export function toRecord(headers: HeaderList): Record<string, string | string[]> {
  const record: Record<string, string | string[]> = Object.create(null);
  for (let i = 0; i < headers.length; i += 2) {
    const name = headers[i]!;
    const value = headers[i + 1]!;
    const earlier = record[name];
    if (earlier === undefined) record[name] = value;
    else if (typeof earlier === 'string') record[name] = [earlier, value];
    else earlier.push(value);
  }
  return record;
}

/** An HTTP/1 head, for the places where no library writes it. */
export function serializeHead(firstLine: string, headers: HeaderList): Buffer {
  const lines = toPairs(headers).map(([name, value]) => `${name}: ${value}\r\n`);
  return Buffer.from(`${firstLine}\r\n${lines.join('')}\r\n`, 'latin1');
}
