import type { EmberlineError } from "./error.js";
import type { Position, RefusalReason, Vector } from "./events.js";

/** How much light gets along a line. */
export interface SightAnswer {
  kind: "sight";
  /** The tick that took the question. */
  tick: number;
  /** The number of the question's event. */
  number: number;
  /** The id that the question was given, or 0. */
  id: number;
  /** The share of light that gets through, from 0 to 1. */
  transmittance: number;
}

/** The new state of a standing line. */
export interface SightlineChange {
  kind: "sightline";
  /** The first tick with this state. */
  tick: number;
  id: number;
  /** The share of light that got through at that tick, from 0 to 1. */
  transmittance: number;
  /** Whether the line is blocked from now on. */
  blocked: boolean;
}

/** The end of an instance that had an id. */
export interface InstanceEnd {
  kind: "end";
  /** The tick at which the last of it went. */
  tick: number;
  /** The instance's id, which is free now. */
  id: number;
  /** The name of its effect, which is empty for a bare owner. */
  effect: string;
  /** Whether an event or its owner ended it, and not its own time. */
  stopped: boolean;
}

/** Where a particle whose emitter has `motion.collision.report` has hit something, and what. */
export interface Hit {
  kind: "hit";
  tick: number;
  /** The id of the particle's instance or, failing that, of its owner; 0 for none. */
  id: number;
  effect: string;
  /** The emitter's place in its file, as "0/2" for the third child of the first. */
  emitter: string;
  /** The point of the surface, in the world. */
  position: Position;
  /** The unit vector out of the surface. */
  normal: Vector;
  /** The particle's speed before the hit, in metres a second. */
  speed: number;
  surface: "ground" | "terrain" | "collider" | "model";
  /** The id of what was hit, if this sender made it; otherwise 0. */
  surface_id: number;
}

/** One thing that a stage has told its game server, with the keys that `emberline send` prints. */
export type Feedback = SightAnswer | SightlineChange | InstanceEnd | Hit;

/** An event that the daemon refused. The other events were not affected. */
export interface Refusal {
  /** The number that the event's call returned, or 0 for an event that restored the client's state. */
  number: number;
  reason: RefusalReason;
  message: string;
}

/** How a client is doing. The counts are since it was made. */
export interface Status {
  /** Whether the client has a connection now. */
  connected: boolean;
  /** Why the client has no connection, once an attempt has failed. */
  fault: EmberlineError | null;
  /** The number of events that wait to be acknowledged. */
  queued: number;
  /** The number of events that will never show. */
  dropped: number;
  /** The number of events that the daemon refused. */
  refused: number;
  /** The number of times that the client has sent its state again. */
  restorations: number;
  /** The number of events that the client had no room to remember, and will not restore. */
  forgotten: number;
  /** The number of items of feedback that never came, or that waited too long for the event loop. */
  feedbackLost: number;
}

/** What a client emits, with each listener's arguments. */
export interface Reports {
  /** The client has connected, for the first time or again. */
  connect: [];
  /** The client has no connection, for a new reason. It tries again, unless the code is `STAGE_CLOSED`. */
  disconnect: [fault: EmberlineError];
  refusal: [refusal: Refusal];
  sight: [answer: SightAnswer];
  sightline: [change: SightlineChange];
  end: [end: InstanceEnd];
  hit: [hit: Hit];
  /** The client has closed, and emits nothing more. */
  close: [];
}
