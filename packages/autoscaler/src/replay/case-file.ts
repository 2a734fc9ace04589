import { messageOf, UserError } from '@tidegate/shared/errors';
import Type from 'typebox';
import { Compile } from 'typebox/compile';
import type { Recording } from '../scaling/recording.ts';

const MAX_DEPTH = 32;

const Count = Type.Integer({ minimum: 0, maximum: 2 ** 31 - 1 });
const SettingValues = Type.Record(Type.String(), Type.Union([Type.String(), Type.Number(), Type.Boolean()]));

const caseSchema = Compile(
  Type.Object({
    settings: SettingValues,
    samples: Type.Array(Type.Union([Type.Number({ minimum: 0, maximum: 1e15 }), Type.Null()])),
    runs: Type.Array(Type.Array(Type.Unknown(), { minItems: 2, maxItems: 5 })),
    history: Type.Optional(
      Type.Object({
        version: Type.Literal(1),
        originSecond: Type.Integer(),
        checkpoint: Type.Object({ state: Type.Object({}), tracks: Type.Array(Type.Object({})) }),
        events: Type.Array(Type.Array(Type.Unknown(), { minItems: 2 })),
      }),
    ),
  }),
);
const countSchema = Compile(Count);

const EXPECTED: Record<string, string> = {
  '': 'a case must be a JSON object with settings, samples and runs',
  settings: 'settings must map names to strings, numbers or booleans',
  samples: 'samples must be a list of numbers from 0, or null',
  runs: 'runs must be a list of [second, readyPods, stableAverage, panicAverage, desired]',
  history: 'history must be as this version of Tidegate exports it (version 1)',
};

/** One case on each line, or a whole file of JSON as `jq` prints it: one case or a list of them. */
export function splitCases(content: string): { place: string; text: string }[] {
  const lines = content
    .split(/\r\n?|\n/)
    .map((text, index) => ({ place: `line ${index + 1}`, text: text.trim() }));
  const filled = lines.filter(({ text }) => text !== '');
  if (filled[0]?.text !== '{' && !filled[0]?.text.startsWith('[')) return filled;
  try {
    const cases = [JSON.parse(content) as unknown].flat();
    return cases.map((value, index) => ({ place: `case ${index + 1}`, text: JSON.stringify(value) }));
  } catch {
    return filled;
  }
}

export function parseCase(text: string): Recording {
  const value = parseJson(text);
  if (!caseSchema.Check(value)) {
    const path = caseSchema.Errors(value)[0]?.instancePath.slice(1, 80) ?? '';
    throw new UserError(
      `${EXPECTED[path.split('/')[0] ?? ''] ?? EXPECTED['']}${path.includes('/') ? ` (see ${path})` : ''}`,
    );
  }
  // An exported history has its own order and times.
  let lastSecond = 0;
  for (const [index, [second, ready]] of value.runs.entries()) {
    if (!countSchema.Check(ready))
      throw new UserError(`runs/${index}: readyPods must be a whole number from 0`);
    if (value.history) continue;
    if (!countSchema.Check(second) || second < lastSecond)
      throw new UserError(
        `runs/${index}: second must be a whole number from ${lastSecond}, as runs are in order`,
      );
    lastSecond = second;
  }
  return value as unknown as Recording;
}

function parseJson(text: string): unknown {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new UserError(`not valid JSON (${messageOf(error)}); each line must hold one whole case`);
  }
  if (isTooDeep(value, MAX_DEPTH)) throw new UserError(`nested more than ${MAX_DEPTH} levels deep`);
  return value;
}

function isTooDeep(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((item) => isTooDeep(item, levels - 1));
}
