/** A fault that the user can mend. Commands print its message alone, without a stack. */
export class UserError extends Error {
  override readonly name: string = 'UserError';
}

/** A bad flag, argument or setting. Commands exit with 2, as is conventional. */
export class UsageError extends UserError {
  override readonly name = 'UsageError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
