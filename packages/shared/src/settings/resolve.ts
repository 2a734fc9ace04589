import { UsageError } from '../errors.ts';
import { nearest } from '../suggest.ts';
import { CATALOGUE, type Settings } from './catalogue.ts';
import { findConflicts } from './conflicts.ts';

export const MAX_VALUE_LENGTH = 4096;

/** Values from one place, by setting name. Later layers win. */
export interface Layer {
  /** Shown to users: `flag`, `annotation`, `cluster default`. */
  origin: string;
  values: Readonly<Record<string, string>>;
  /** How the user spelled a name in this place, for messages. */
  spell?: (name: string) => string;
}

/** The origin of each setting that was given, by name. The others have their default. */
export type Origins = Readonly<Record<string, string>>;

export interface ResolvedSettings {
  settings: Settings;
  origins: Origins;
}

export type Resolution = ({ ok: true } & ResolvedSettings) | { ok: false; errors: string[] };

export function resolveSettings(layers: readonly Layer[]): Resolution {
  const fields = Object.fromEntries([...CATALOGUE.values()].map(({ field, fallback }) => [field, fallback]));
  const origins: Record<string, string> = {};
  const errors: string[] = [];
  for (const { origin, values, spell = (name: string) => name } of layers) {
    for (const [name, text] of Object.entries(values)) {
      const entry = CATALOGUE.get(name);
      const value = text.length > MAX_VALUE_LENGTH ? undefined : entry?.type.parse(text.trim());
      if (!entry) {
        errors.push(describeUnknownSetting(name, spell));
      } else if (value === undefined) {
        errors.push(`${spell(name)} is ${quote(text)}, but must be ${allowed(text, entry.type.allowed)}`);
      } else {
        fields[entry.field] = value;
        origins[name] = origin;
      }
    }
  }
  const settings = fields as Settings;
  if (errors.length === 0) errors.push(...findConflicts(settings));
  return errors.length === 0 ? { ok: true, settings, origins } : { ok: false, errors };
}

/** As `resolveSettings`, for callers that stop at bad input. */
export function requireSettings(layers: readonly Layer[]): ResolvedSettings {
  const resolution = resolveSettings(layers);
  if (!resolution.ok) throw new UsageError(resolution.errors.join('; '));
  return resolution;
}

/** Settings from plain values: `settingsOf({ target: 10, window: '6s' })`. */
export function settingsOf(values: Readonly<Record<string, string | number | boolean>> = {}): Settings {
  const texts = Object.fromEntries(Object.entries(values).map(([name, value]) => [name, String(value)]));
  return requireSettings([{ origin: 'given', values: texts }]).settings;
}

export function describeUnknownSetting(name: string, spell: (name: string) => string = String): string {
  const typed = name.slice(0, 80);
  const meant = nearest(typed, [...CATALOGUE.keys()]);
  return `${spell(typed)} is not a setting${meant ? `; did you mean ${spell(meant)}?` : ''}`;
}

function allowed(text: string, range: string): string {
  return text.length > MAX_VALUE_LENGTH ? `at most ${MAX_VALUE_LENGTH} characters long` : range;
}

function quote(text: string): string {
  return JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}…` : text);
}
