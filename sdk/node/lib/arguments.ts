// Checks what JavaScript passes in, where the Rust SDK would no longer see the mistake.

import { EmberlineError } from "./error.js";
import type { Event } from "./events.js";

/** Node's timers take no more than this. */
const MILLISECONDS_MAX = 2 ** 31 - 1;

export function checkType(name: string, value: unknown, type: "string" | "number"): void {
  if (typeof value !== type) {
    throw new EmberlineError("INVALID", `${name} must be a ${type}, and not ${typeof value}`);
  }
}

export function toWholeMilliseconds(name: string, value: number): number {
  checkType(name, value, "number");
  if (!(value >= 0 && value <= MILLISECONDS_MAX)) {
    throw new EmberlineError("INVALID", `${name} must be milliseconds from 0 to ${MILLISECONDS_MAX}, and not ${value}`);
  }
  return Math.ceil(value);
}

/** An event as JSON. */
export function toLine(event: Event): string {
  return JSON.stringify(event, toJsonValue) ?? "";
}

function toJsonValue(this: unknown, key: string, value: unknown): unknown {
  // JSON would write null for a number that is not finite, and null stands for a key that was left out.
  const isNotFinite = typeof value === "number" && !Number.isFinite(value);
  if (isNotFinite || typeof value === "bigint") {
    const place = Array.isArray(this) ? `item ${key} of [${this.slice(0, 4).join(", ")}]` : `\`${key}\``;
    const cause = isNotFinite ? `is ${value}, and must be finite` : "is a bigint, and must be a number";
    throw new EmberlineError("INVALID", `${place} ${cause}`);
  }
  // Maths libraries keep their vectors in typed arrays, which JSON would write as objects.
  return ArrayBuffer.isView(value) ? Array.from(value as Float64Array) : value;
}
