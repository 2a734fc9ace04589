import type { Readable } from 'node:stream';

export const MAX_LINE_LENGTH = 16 * 1024;

/** Unlike `readline`, holds a bounded amount: a longer line arrives in pieces. */
export function forEachLine(stream: Readable, onLine: (line: string) => void): void {
  let rest = '';
  const emitWholePieces = (text: string): string => {
    let start = 0;
    for (; text.length - start > MAX_LINE_LENGTH; start += MAX_LINE_LENGTH) {
      onLine(text.slice(start, start + MAX_LINE_LENGTH));
    }
    return text.slice(start);
  };
  stream.setEncoding('utf8');
  stream.on('data', (chunk: string) => {
    const lines = (rest + chunk).split(/\r?\n/);
    const last = lines.pop() ?? '';
    for (const line of lines) onLine(emitWholePieces(line));
    rest = emitWholePieces(last);
  });
  stream.on('close', () => {
    if (rest) onLine(rest);
  });
}
