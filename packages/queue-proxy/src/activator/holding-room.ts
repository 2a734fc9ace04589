/** The part of the room that any Service may fill. The rest is kept for those that hold little. */
const COMMON_SHARE = 0.75;
/** The part of the room up to which a Service holds little. */
const SMALL_SHARE = 1 / 160;

/** Bounds the requests that an activator holds for all Services together. */
export class HoldingRoom {
  used = 0;
  readonly size: number;

  constructor(size: number) {
    this.size = size;
  }

  /** Whether a Service that already uses `usedByService` may hold another request. */
  admits(usedByService: number): boolean {
    if (this.used < this.size * COMMON_SHARE) return true;
    return this.used < this.size && usedByService < this.size * SMALL_SHARE;
  }
}
