import type { Settings } from './catalogue.ts';

/** Sentences for values that are each allowed but not together. */
export function findConflicts(settings: Settings): string[] {
  const { minScale, maxScale, activationScale } = settings;
  const conflicts: string[] = [];
  for (const [name, value] of [
    ['min-scale', minScale],
    ['activation-scale', activationScale],
  ] as const) {
    if (maxScale > 0 && value > maxScale)
      conflicts.push(`${name} is ${value}, but must be at most max-scale (${maxScale})`);
  }
  return conflicts;
}
