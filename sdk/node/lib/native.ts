// The addon that `src/` builds, and the JSON that crosses to and from it.

import { createRequire } from "node:module";

import { EmberlineError, type ErrorCode } from "./error.js";
import type { Feedback, Refusal, Status } from "./reports.js";

export interface Fault {
  code: ErrorCode;
  message: string;
}

export type AddonStatus = Omit<Status, "fault"> & { fault: Fault | null };

export type News =
  | { feedback: Feedback }
  | { refusal: Refusal }
  | { status: AddonStatus }
  | { flush: { ticket: number; fault: Fault | null } }
  | { closed: object };

export interface Addon {
  send(json: string): number;
  setGameTime(seconds: number): void;
  setToken(token: string): void;
  status(): string;
  flush(ticket: number, timeoutMilliseconds: number): void;
  close(): void;
}

type AddonClass = new (url: string, name: string, linger: number | undefined, hear: (news: string) => void) => Addon;

export const { Addon } = createRequire(import.meta.url)("../emberline.node") as { Addon: AddonClass };

export function toError({ code, message }: Fault): EmberlineError {
  return new EmberlineError(code, message);
}

/** Makes a call of the addon, whose errors are plain ones that have a code. */
export function callAddon<Result>(call: () => Result): Result {
  try {
    return call();
  } catch (error) {
    throw toError(error as Fault);
  }
}
