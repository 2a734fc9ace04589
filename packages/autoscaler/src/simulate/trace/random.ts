import { unsafeUniformIntDistribution, xoroshiro128plus } from 'pure-rand';

/** Draws from the open interval (0, 1). */
export type Random = () => number;

export function seededRandom(seed: number): Random {
  const generator = xoroshiro128plus(seed);
  // Close seeds begin with close values.
  generator.unsafeJump?.();
  return () => unsafeUniformIntDistribution(1, 2 ** 31 - 1, generator) / 2 ** 31;
}

export function exponential(random: Random): number {
  return -Math.log(random());
}

/** How durations vary about their mean. Each draw has a mean of 1. */
export const SPREADS = {
  fixed: (): number => 1,
  exponential,
  /** With σ = 1, one request in a hundred takes over six times the mean. */
  lognormal: (random: Random): number =>
    Math.exp(Math.sqrt(2 * exponential(random)) * Math.cos(2 * Math.PI * random()) - 0.5),
};
export type Spread = keyof typeof SPREADS;
