import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { messageOf, UsageError } from '@tidegate/shared/errors';
import { decode } from 'whatwg-encoding';
import { CST, type Document, isMap, isNode, isScalar, Lexer, LineCounter, parseDocument } from 'yaml';

export const MAX_FILE_BYTES = 256 * 1024;
export const MAX_ALIASES = 1000;
export const MAX_DEPTH = 20;

export type Path = readonly string[];
/** Every scalar stays as it was typed, so that `010` and `1.10` reach a command unchanged. */
export type YamlValue = string | null | YamlValue[] | Map<YamlValue, YamlValue>;

/** A parsed file that can say on which line a value stands. */
export class YamlFile {
  readonly root: YamlValue;
  readonly name: string;
  readonly #lines = new LineCounter();
  readonly #document: Document;
  /** Text pasted from a web page often has one, and it cannot be seen. */
  readonly #noBreakSpaceAt: number;

  static async read(name: string): Promise<YamlFile> {
    const bytes = await buffer(createReadStream(name, { end: MAX_FILE_BYTES })).catch((error: unknown) => {
      throw new UsageError(`cannot read ${name}: ${messageOf(error)}`);
    });
    if (bytes.length > MAX_FILE_BYTES) {
      throw new UsageError(`${name} is larger than ${MAX_FILE_BYTES / 1024} KiB`);
    }
    return new YamlFile(name, decode(bytes, 'UTF-8').replaceAll(/\r\n?/g, '\n'));
  }

  constructor(name: string, text: string) {
    this.name = name;
    this.#noBreakSpaceAt = text.indexOf('\u00A0');
    if (isTooDeep(text)) throw new UsageError(`${name} is nested more than ${MAX_DEPTH} levels deep`);
    this.#document = parseDocument(text, {
      schema: 'failsafe',
      customTags: ['null'],
      merge: true,
      lineCounter: this.#lines,
      prettyErrors: false,
    });
    const [problem] = [...this.#document.errors, ...this.#document.warnings];
    if (problem) {
      const cause = problem.code === 'MULTIPLE_DOCS' ? 'the file must hold one document' : problem.message;
      throw this.#errorAt(this.#lineAt(problem.pos[0]), cause);
    }
    try {
      this.root = this.#document.toJS({ mapAsMap: true, maxAliasCount: MAX_ALIASES });
    } catch (error) {
      throw new UsageError(`${name}: ${messageOf(error)}`);
    }
  }

  /** The line of the key at `path`, or of the nearest one above it that is written out. */
  lineOf(path: Path): number {
    let node: unknown = this.#document.contents;
    let offset = isNode(node) ? node.range?.[0] : 0;
    for (const name of path) {
      const pair = isMap(node)
        ? node.items.find(({ key }) => isScalar(key) && key.value === name)
        : undefined;
      if (!isScalar(pair?.key)) break;
      offset = pair.key.range?.[0];
      node = pair.value;
    }
    return this.#lineAt(offset ?? 0);
  }

  error(path: Path, message: string): UsageError {
    return this.#errorAt(this.lineOf(path), message);
  }

  #errorAt(line: number, message: string): UsageError {
    const at = this.#noBreakSpaceAt;
    const hint = at < 0 ? '' : ` (line ${this.#lineAt(at)} has a no-break space, which YAML takes for text)`;
    return new UsageError(`${this.name}:${line}: ${message}${hint}`);
  }

  #lineAt(offset: number): number {
    return Math.max(1, this.#lines.linePos(offset).line);
  }
}

/** Only brackets can nest deeply in a small file, and the parser is slow to find that out. */
function isTooDeep(text: string): boolean {
  let depth = 0;
  for (const token of new Lexer().lex(text)) {
    const type = CST.tokenType(token);
    if (type === 'flow-map-start' || type === 'flow-seq-start') depth++;
    if (type === 'flow-map-end' || type === 'flow-seq-end') depth--;
    if (depth > MAX_DEPTH) return true;
  }
  return false;
}
