/**
 * Why a call failed.
 *
 * - `INVALID`: an argument is malformed or too large.
 * - `CONNECTION`: the daemon cannot be reached, or has not answered in time.
 * - `DENIED`: the daemon does not accept the token.
 * - `STAGE_CLOSED`: the stage was closed. A new client would open a new one.
 * - `QUEUE_FULL`: too much waits for the daemon. The event was not taken.
 * - `REFUSED`: the daemon refused a question of sight. The error's `cause` is the refusal.
 * - `CLOSED`: the client is closed.
 */
export type ErrorCode = "INVALID" | "CONNECTION" | "DENIED" | "STAGE_CLOSED" | "QUEUE_FULL" | "REFUSED" | "CLOSED";

/** What every call of a client throws, or rejects with. */
export class EmberlineError extends Error {
  override readonly name = "EmberlineError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: { cause: unknown }) {
    super(message, options);
    this.code = code;
  }
}
