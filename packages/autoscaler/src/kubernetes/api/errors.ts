import { UserError } from '@tidegate/shared/errors';

/** A call that failed. `status` is the HTTP status, or 0 if there was no answer, so the outcome is unknown. */
export class ApiError extends UserError {
  override readonly name = 'ApiError';
  readonly status: number;
  /** The API server's own word, such as `AlreadyExists`, or `Timeout` or `Unreachable`. */
  readonly reason: string;

  constructor(status: number, reason: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.status = status;
    this.reason = reason;
  }
}

export const isNotFound = (error: unknown): boolean => hasStatus(error, 404);
/** The object changed since it was read, or exists already. */
export const isConflict = (error: unknown): boolean => hasStatus(error, 409);

/** The same call may well succeed in a moment. */
export function isTransient(error: unknown): boolean {
  return error instanceof ApiError && (error.status === 0 || error.status === 429 || error.status >= 500);
}

export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof ApiError && error.status === status;
}

/** The error for a refusal, whose body is a Status object unless something in between answered. */
export function refusal(status: number, body: string, call: string): ApiError {
  try {
    const { reason = 'Unknown', message } = JSON.parse(body) as { reason?: string; message?: string };
    if (message) return new ApiError(status, reason, message);
  } catch {
    // Described below.
  }
  return new ApiError(status, 'Unknown', `${call} was answered with ${status}: ${body.slice(0, 200).trim()}`);
}
