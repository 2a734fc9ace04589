import type { ValueType } from './value-types.ts';

/** One name serves as annotation, flag and key for cluster-wide defaults. */
export interface Setting<Value> {
  name: string;
  type: ValueType<NonNullable<Value>>;
  fallback: Value;
  help: string;
}

/** `fallback` is spelled as a user would type it. */
export function setting<Value extends {}>(
  name: string,
  type: ValueType<Value>,
  fallback: string,
  help: string,
): Setting<Value> {
  const value = type.parse(fallback);
  if (value === undefined) throw new Error(`The default of ${name} must be ${type.allowed}`);
  return { name, type, fallback: value, help };
}

/** A setting that is null until it is given. `help` says what holds until then. */
export function optional<Value extends {}>(
  name: string,
  type: ValueType<Value>,
  help: string,
): Setting<Value | null> {
  return { name, type, fallback: null, help };
}
