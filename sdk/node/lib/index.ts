/**
 * What a game server imports to play Emberline effects. No call blocks the event loop.
 *
 * Events are in metres, seconds and radians, and +Y is up. The client's own times are in milliseconds, as Node's are.
 */

export { Client, type ClientOptions, type WaitOptions } from "./client.js";
export { EmberlineError, type ErrorCode } from "./error.js";
export type * from "./events.js";
export type * from "./reports.js";
