// Generated from the Rust SDK's events by `UPDATE_GENERATED=1 cargo test --workspace --lib generated`.

import { EventEmitter } from "node:events";

import type { Reports } from "./reports.js";

/** A colour whose channels are gamma-encoded, from 0 to 1. */
export type Color = readonly [red: number, green: number, blue: number];

/** A named transform in an owner's own space. */
export interface Part {
  position?: Vector | undefined;
  rotation?: Rotation | undefined;
}

/** A point in the world. */
export type Position = readonly [x: number, y: number, z: number];

/** A quaternion of about unit length. The receiver normalises it; an absent one is no rotation. */
export type Rotation = readonly [x: number, y: number, z: number, w: number];

/** An owner, or one of its parts. */
export interface Socket {
  owner: number;
  /** The part's name. Empty means the owner's root. */
  part?: string | undefined;
}

/** One end of a beam's hop. */
export interface Target {
  owner?: number | undefined;
  part?: string | undefined;
  /** The target's position, in the socket's space. */
  position?: Position | undefined;
}

/** What recolours an instance as it is drawn. White changes nothing. `docs/protocol.md` gives the formula. */
export type Tint = readonly [red: number, green: number, blue: number, alpha: number];

/** A direction, velocity or offset. */
export type Vector = readonly [x: number, y: number, z: number];

/** Starts an instance of an effect. */
export interface SpawnEvent {
  /**
   * The instance's id, which is private to the sender's name. 0 is anonymous: no later event can address the instance.
   * An instance that already has the id loses it: its endless emitters stop and the rest play out.
   */
  id?: number | undefined;
  effect: string;
  /** Where the instance starts. Absent means the origin. */
  position?: Position | undefined;
  /** The instance's rotation. Absent means none. */
  rotation?: Rotation | undefined;
  /** The velocity, in metres a second, that the instance keeps until it is next moved. */
  velocity?: Vector | undefined;
  /** The instance's uniform scale, from 1/64 to 64, which is fixed for its life. Absent means 1. */
  scale?: number | undefined;
  /** The seed of the instance's random numbers. Absent means the next of the effect's variants. */
  seed?: number | undefined;
  /** The first values of the effect's parameters. */
  parameters?: { readonly [name: string]: number | Color } | undefined;
  /**
   * The instance's layer, from 0 to 63, which is fixed for its life. Every view sees layer 0. Absent means its owner's,
   * or 0.
   */
  layer?: number | undefined;
  /**
   * The owner that the instance follows. Its position and rotation are then in the socket's space, and its scale
   * multiplies the owner's.
   */
  attach?: Socket | undefined;
  /**
   * The instance's priority. The lowest is shed first, from a stage over its budget and from a view on a thin link.
   * Absent means its owner's, or 0.
   */
  priority?: number | undefined;
  /** What the instance's beams link, in order. */
  targets?: ReadonlyArray<Target> | undefined;
  /** The key that a viewer's host has played this effect under, so that the two become one play. 0 is none. */
  key?: number | undefined;
  /** Absent means white. */
  tint?: Tint | undefined;
  /** What the effect's texts say, in up to 256 characters. Absent means what its file gives. */
  text?: string | undefined;
}

/** Moves an instance. Births of the next tick spread along the way. */
export interface MoveEvent {
  id: number;
  /** The instance's new position. Absent keeps the position. */
  position?: Position | undefined;
  /** The instance's new rotation. Absent keeps the rotation. */
  rotation?: Rotation | undefined;
  /** The instance's velocity from then on, in metres a second. Absent means at rest. */
  velocity?: Vector | undefined;
  /** Whether the move is a jump: it leaves no trail, and nothing inherits its speed. */
  teleport?: boolean | undefined;
}

/** Changes a parameter of a playing instance. */
export interface SetParameterEvent {
  id: number;
  name: string;
  value: number | Color;
}

/** Changes the tint of a playing instance, and of what its scripts have created. */
export interface SetTintEvent {
  id: number;
  tint: Tint;
}

/** Changes what the texts of a playing instance say. */
export interface SetTextEvent {
  id: number;
  text: string;
}

/**
 * Ends an instance's births and scripts, and those of the effects attached to it. Live particles
 * finish, and the instance goes with the last.
 */
export interface StopEvent {
  id: number;
}

/** Removes an instance and its particles at once. Each effect attached to it drains or is freed. */
export interface KillEvent {
  id: number;
}

/**
 * Has viewers fetch the variants and assets of some effects before they are spawned. It replaces the sender's earlier
 * list of the same layer and scale, so an empty one ends that.
 */
export interface PreloadEvent {
  effects: ReadonlyArray<string>;
  /** The scale that the effects will be spawned at. Absent means 1. */
  scale?: number | undefined;
  /** Only views of this layer fetch them. Absent means 0. */
  layer?: number | undefined;
}

/**
 * Describes an instance as an owner. What is absent stays as it is. A new id makes an instance
 * that has no effect, and lasts until it is stopped or killed.
 */
export interface OwnerEvent {
  id: number;
  /** The owner's position. A new owner without one is not placed: nothing on it shows or emits until it is. */
  position?: Position | undefined;
  rotation?: Rotation | undefined;
  /** The scale of a new owner, as in a spawn. It is only for a new one. */
  scale?: number | undefined;
  /** The layer of a new owner, as in a spawn. It is only for a new one. */
  layer?: number | undefined;
  /** The parts to add or move. The others stay. */
  parts?: { readonly [name: string]: Part } | undefined;
  bounds?: readonly [Vector, Vector] | undefined;
  /** How far the owner's transparent parts lie from its origin. Its effects draw after those. */
  reach?: number | undefined;
  /** Whether the owner's footprints and foam have limits of their own, and do not share those of all others. */
  important?: boolean | undefined;
  /** Whether the owner is hidden, so that nothing on it shows or emits. */
  hidden?: boolean | undefined;
  /** While this is false, the owner's scripts wait, and afterwards they catch up. */
  ready?: boolean | undefined;
  /** Whether views get the owner's pose, so that a game that embeds the viewer can put its own in its place. */
  hosted?: boolean | undefined;
}

/** Makes an instance follow an owner. A later move changes its offset. */
export interface AttachEvent {
  id: number;
  owner: number;
  part?: string | undefined;
  /** The instance's offset, in the socket's space. */
  position?: Vector | undefined;
  /** The instance's rotation, in the socket's space. */
  rotation?: Rotation | undefined;
}

/** Takes an instance off its owner. It is not placed until a move gives it a position. */
export interface DetachEvent {
  id: number;
}

/** Queues a script on an owner. */
export interface PlayEvent {
  id: number;
  script: string;
}

/** Queues the script that an owner's table gives for a kind of event, if any. */
export interface TriggerEvent {
  id: number;
  kind: string;
  intensity?: number | undefined;
}

/** Replaces the targets of an instance's beams, and of those that its scripts create from now on. */
export interface AimEvent {
  id: number;
  targets: ReadonlyArray<Target>;
}

/** A foot meets the ground. The footprints of the owner, and of effects attached to it, take a print. */
export interface FootfallEvent {
  id: number;
  /** Where the foot lands. Absent means beside the owner. */
  position?: Position | undefined;
  /** Whether it is the right foot. */
  right?: boolean | undefined;
}

/**
 * A game's own geometry, in an instance's space. It replaces the instance's previous batch, and only what differs is
 * sent on. A new id makes an instance as `Owner` does.
 */
export interface BatchEvent {
  id?: number | undefined;
  /** The instance's new position. A new instance without one is at the world's origin. */
  position?: Position | undefined;
  /** The layer of a new instance. It is only for a new one. */
  layer?: number | undefined;
  /** The name that the batch is counted under. Empty means "batch". */
  family?: string | undefined;
  /** A built-in texture, or "effect:texture" for one that a library effect uses. Empty means plain white. */
  texture?: string | undefined;
  quads?: ReadonlyArray<readonly [number, number, number]> | undefined;
  triangles?: ReadonlyArray<readonly [number, number, number]> | undefined;
  uvs?: ReadonlyArray<readonly [number, number]> | undefined;
  colors?: ReadonlyArray<readonly [number, number, number, number]> | undefined;
  blend?: "default" | "alpha" | "add" | "opaque" | "alpha_key" | "multiply" | "mod2x" | "subtract" | "minus" | "distort" | undefined;
  fog?: "default" | "off" | "scene" | "black" | "white" | "grey" | "rain" | undefined;
  order?: "default" | "depth" | "oldest_first" | "newest_first" | undefined;
  lit?: boolean | undefined;
  depth_test?: boolean | undefined;
  depth_write?: boolean | undefined;
  sort_bias?: number | undefined;
  raster_bias?: readonly [number, number] | undefined;
  repeat?: boolean | undefined;
}

/**
 * Gives an instance a model, in place of any that it has. The model's nodes become the instance's
 * parts. A new id makes an instance as `Owner` does.
 */
export interface ModelEvent {
  id: number;
  url: string;
  /** The instance's new position. A new instance without one is at the world's origin. */
  position?: Position | undefined;
  /** The instance's new rotation. Absent keeps the rotation. */
  rotation?: Rotation | undefined;
  /** Multiplies the model's size, and not that of effects on it. Absent means 1. */
  scale?: number | undefined;
  /** The layer of a new instance. It is only for a new one. */
  layer?: number | undefined;
  /** Whether particles bounce off the model's triangles at rest. Only an instance in layer 0 can be solid. */
  solid?: boolean | undefined;
  /** The instance's new tint. Absent keeps the tint. */
  tint?: Tint | undefined;
}

/** Plays one of the clips of an instance's model. */
export interface AnimateEvent {
  id: number;
  clip: string;
  /** The clip's speed, from -64 to 64; negative plays backwards. Absent means 1. */
  speed?: number | undefined;
  /** Whether the model holds the clip's last pose instead of looping. */
  once?: boolean | undefined;
  /** The clip's time to start from, in seconds. Absent means its start or, backwards, its end. */
  from?: number | undefined;
  /** The seconds over which the previous pose blends into the clip. */
  fade?: number | undefined;
}

/**
 * A model that keeps its place around every eye, such as the sun or a dome of cloud. It is an
 * instance, which a stop or a kill removes.
 */
export interface SkyObjectEvent {
  id?: number | undefined;
  /** The model's name in the daemon's library, as in `Model`. */
  url?: string | undefined;
  /** The "effect:script" that plays each time that the object's window opens, if the stage's rules allow. */
  script?: string | undefined;
  window?: readonly [number, number] | undefined;
  /** The angle about +Y, from -Z, of the direction in which the object lies when it is on the horizon. */
  heading?: number | undefined;
  angles?: readonly [number, number] | undefined;
  /** The object's distance from the eye. */
  distance?: number | undefined;
  /** Multiplies the model's size. Absent means 1. */
  scale?: number | undefined;
  scroll?: readonly [number, number] | undefined;
  /** The object's transparency, from 0 to 1. */
  transparency?: number | undefined;
  /** The object's own light, from 0 to 1. */
  glow?: number | undefined;
  /** The object's colours are multiplied by the sky's light, but by no more than this. Absent means 1. */
  max_brightness?: number | undefined;
  /** A sum of `Flag` values. Other bits are kept and ignored. */
  flags?: number | undefined;
}

/** Sets the stage's wind. A stage starts calm. */
export interface WindEvent {
  velocity: Vector;
}

/**
 * Sets the stage's endless level ground. A stage starts with hard ground at height 0, which gives
 * way wherever terrain or water lies as low. Ground that this event sets never does.
 */
export interface GroundEvent {
  height: number | null;
  /** Whether the ground takes footprints. */
  soft?: boolean | undefined;
}

/**
 * A piece of ground: particles collide with it, decals lie on it, and weather lands on it. Its
 * corners are rounded to 1/1024 m. A roof or a bridge is a piece like any other.
 */
export interface TerrainEvent {
  id: number;
  /** The point that the terrain's coordinates are relative to. */
  position?: Position | undefined;
  heights?: ReadonlyArray<ReadonlyArray<number>> | undefined;
  spacing?: number | undefined;
  vertices?: ReadonlyArray<readonly [number, number, number]> | undefined;
  triangles?: ReadonlyArray<readonly [number, number, number]> | undefined;
  colors?: ReadonlyArray<readonly [number, number, number]> | undefined;
  /** Whether the terrain takes footprints. */
  soft?: boolean | undefined;
  /** Whether viewers leave the terrain undrawn, since the game draws it. They get only its shape near decals. */
  hidden?: boolean | undefined;
}

/** A level rectangle of water, wet wherever the ground is lower. */
export interface WaterEvent {
  id: number;
  position: Position;
  size: readonly [number, number];
  /** The water's own colour. Absent means a dark blue-green. */
  color?: Color | undefined;
  /** Whether viewers leave the water undrawn, since the game draws it. */
  hidden?: boolean | undefined;
}

/** An invisible solid that particles collide with. */
export interface ColliderEvent {
  id: number;
  position?: Position | undefined;
  rotation?: Rotation | undefined;
  plane?: boolean | undefined;
  sphere?: number | undefined;
  box?: Vector | undefined;
}

/** A sealed box on the world's axes. Weather lands on its top, and a view inside it is sent none. */
export interface InteriorEvent {
  id: number;
  position: Position;
  size: Vector;
}

/** Removes a feature. */
export interface RemoveEvent {
  id: number;
}

/** Sets the stage's light. */
export interface SetLightEvent {
  ambient?: Color | undefined;
  diffuse?: Color | undefined;
  direction?: Vector | undefined;
}

/** Linear fog over view depth, in metres. As an event, it sets the stage's. */
export interface FogEvent {
  /** The depth at which the fog begins. */
  start?: number | undefined;
  end: number;
  /** The fog's colour. Absent means the colour of the sky's horizon. */
  color?: Color | undefined;
}

/** Sets how hard it rains and snows, each from 0 to 1. Nothing falls up to 0.25. */
export interface WeatherEvent {
  rain?: number | undefined;
  snow?: number | undefined;
  quality?: "default" | "high" | "medium" | "low" | undefined;
}

/** Sets the time of day, which gives the sky and the light. A stage starts at dusk, 0.79, and stays there. */
export interface TimeOfDayEvent {
  fraction: number;
  /** How long a whole day takes from now on; 0 stops the clock. */
  day_seconds?: number | undefined;
}

/** Plays a sound once. */
export interface SoundEvent {
  name: string;
  owner?: number | undefined;
  part?: string | undefined;
  position?: Position | undefined;
  /** From 0 to 100. Absent means 1. */
  volume?: number | undefined;
  /** A viewer with too many sounds at once keeps those of the highest priority. */
  priority?: number | undefined;
  /** The layer whose views hear it. Absent means its owner's, or 0. */
  layer?: number | undefined;
  /** How far off it can be heard, in metres. Absent means 100. */
  range?: number | undefined;
}

/** Asks how much light gets through the alpha-blended particles between two places, after the tick that takes it. */
export interface SightEvent {
  /** A number of the game's own choice, which the answer repeats. */
  id?: number | undefined;
  from: Position | Target;
  to: Position | Target;
  /** The layers whose particles count. None means layer 0. */
  layers?: ReadonlyArray<number> | undefined;
}

/** Keeps a line under watch in every tick, in place of any that had the id. Sightlines have ids of their own. */
export interface SightlineEvent {
  id: number;
  from: Position | Target;
  to: Position | Target;
  /** The layers whose particles count. None means layer 0. */
  layers?: ReadonlyArray<number> | undefined;
  /** The line is blocked while its transmittance is below this. Absent means 0.5. */
  threshold?: number | undefined;
  /** A blocked line is clear again only at this much above the threshold. Absent means 0.05. */
  margin?: number | undefined;
}

/** Ends the watch on a line. */
export interface RemoveSightlineEvent {
  id: number;
}

/** Sets a stage's options. Each is off at first, and one that is absent stays as it is. */
export interface RulesEvent {
  /** Whether emitters that are in no view's range and layers freeze or, if they are finite, only keep time. */
  sleep_out_of_view?: boolean | undefined;
  /** Whether the scripts of sky objects play. */
  sky_scripts?: boolean | undefined;
}

/** Names this tick in the stage's recording, if it has one. */
export interface MarkerEvent {
  label: string;
}

/** Starts or stops recording the stage. */
export interface RecordEvent {
  on: boolean;
}

/** Stops every instance of this sender, frees their ids, and removes its sightlines. */
export interface ClearEvent {
  /** Whether the sender's terrains, waters, colliders, interiors and preloads go too. */
  features?: boolean | undefined;
}

/** Closes the stage and tells its viewers. */
export type CloseStageEvent = Record<string, never>;

/** Any event, as a line for `emberline send` holds it. */
export type Event =
  | { spawn: SpawnEvent }
  | { move: MoveEvent }
  | { set_parameter: SetParameterEvent }
  | { set_tint: SetTintEvent }
  | { set_text: SetTextEvent }
  | { stop: StopEvent }
  | { kill: KillEvent }
  | { preload: PreloadEvent }
  | { owner: OwnerEvent }
  | { attach: AttachEvent }
  | { detach: DetachEvent }
  | { play: PlayEvent }
  | { trigger: TriggerEvent }
  | { aim: AimEvent }
  | { footfall: FootfallEvent }
  | { batch: BatchEvent }
  | { model: ModelEvent }
  | { animate: AnimateEvent }
  | { sky_object: SkyObjectEvent }
  | { wind: WindEvent }
  | { ground: GroundEvent }
  | { terrain: TerrainEvent }
  | { water: WaterEvent }
  | { collider: ColliderEvent }
  | { interior: InteriorEvent }
  | { remove: RemoveEvent }
  | { light: SetLightEvent }
  | { fog: FogEvent }
  | { weather: WeatherEvent }
  | { time_of_day: TimeOfDayEvent }
  | { sound: SoundEvent }
  | { sight: SightEvent }
  | { sightline: SightlineEvent }
  | { remove_sightline: RemoveSightlineEvent }
  | { rules: RulesEvent }
  | { marker: MarkerEvent }
  | { record: RecordEvent }
  | { clear: ClearEvent }
  | { close_stage: CloseStageEvent };

/** Why the daemon refused an event. */
export type RefusalReason =
  | "AttachmentCycle"
  | "CannotRecord"
  | "Forbidden"
  | "InvalidValue"
  | "Limit"
  | "MalformedBatch"
  | "Other"
  | "StageClosed"
  | "UnknownClip"
  | "UnknownEffect"
  | "UnknownEvent"
  | "UnknownId"
  | "UnknownModel"
  | "UnknownParameter"
  | "UnknownPart"
  | "UnknownScript"
  | "UnknownSound"
  | "UnknownTexture";

/** A method for each event. Each queues its event without waiting, and returns the event's number. */
export abstract class EventMethods extends EventEmitter<Reports> {
  abstract send(event: Event): number;

  /** Starts an instance of an effect. */
  spawn(keys: SpawnEvent): number {
    return this.send({ spawn: keys });
  }

  /** Moves an instance. Births of the next tick spread along the way. */
  move(keys: MoveEvent): number {
    return this.send({ move: keys });
  }

  /** Changes a parameter of a playing instance. */
  setParameter(keys: SetParameterEvent): number {
    return this.send({ set_parameter: keys });
  }

  /** Changes the tint of a playing instance, and of what its scripts have created. */
  setTint(keys: SetTintEvent): number {
    return this.send({ set_tint: keys });
  }

  /** Changes what the texts of a playing instance say. */
  setText(keys: SetTextEvent): number {
    return this.send({ set_text: keys });
  }

  /**
   * Ends an instance's births and scripts, and those of the effects attached to it. Live particles
   * finish, and the instance goes with the last.
   */
  stop(keys: StopEvent): number {
    return this.send({ stop: keys });
  }

  /** Removes an instance and its particles at once. Each effect attached to it drains or is freed. */
  kill(keys: KillEvent): number {
    return this.send({ kill: keys });
  }

  /**
   * Has viewers fetch the variants and assets of some effects before they are spawned. It replaces the sender's earlier
   * list of the same layer and scale, so an empty one ends that.
   */
  preload(keys: PreloadEvent): number {
    return this.send({ preload: keys });
  }

  /**
   * Describes an instance as an owner. What is absent stays as it is. A new id makes an instance
   * that has no effect, and lasts until it is stopped or killed.
   */
  owner(keys: OwnerEvent): number {
    return this.send({ owner: keys });
  }

  /** Makes an instance follow an owner. A later move changes its offset. */
  attach(keys: AttachEvent): number {
    return this.send({ attach: keys });
  }

  /** Takes an instance off its owner. It is not placed until a move gives it a position. */
  detach(keys: DetachEvent): number {
    return this.send({ detach: keys });
  }

  /** Queues a script on an owner. */
  play(keys: PlayEvent): number {
    return this.send({ play: keys });
  }

  /** Queues the script that an owner's table gives for a kind of event, if any. */
  trigger(keys: TriggerEvent): number {
    return this.send({ trigger: keys });
  }

  /** Replaces the targets of an instance's beams, and of those that its scripts create from now on. */
  aim(keys: AimEvent): number {
    return this.send({ aim: keys });
  }

  /** A foot meets the ground. The footprints of the owner, and of effects attached to it, take a print. */
  footfall(keys: FootfallEvent): number {
    return this.send({ footfall: keys });
  }

  /**
   * A game's own geometry, in an instance's space. It replaces the instance's previous batch, and only what differs is
   * sent on. A new id makes an instance as `Owner` does.
   */
  batch(keys: BatchEvent = {}): number {
    return this.send({ batch: keys });
  }

  /**
   * Gives an instance a model, in place of any that it has. The model's nodes become the instance's
   * parts. A new id makes an instance as `Owner` does.
   */
  model(keys: ModelEvent): number {
    return this.send({ model: keys });
  }

  /** Plays one of the clips of an instance's model. */
  animate(keys: AnimateEvent): number {
    return this.send({ animate: keys });
  }

  /**
   * A model that keeps its place around every eye, such as the sun or a dome of cloud. It is an
   * instance, which a stop or a kill removes.
   */
  skyObject(keys: SkyObjectEvent = {}): number {
    return this.send({ sky_object: keys });
  }

  /** Sets the stage's wind. A stage starts calm. */
  wind(keys: WindEvent): number {
    return this.send({ wind: keys });
  }

  /**
   * Sets the stage's endless level ground. A stage starts with hard ground at height 0, which gives
   * way wherever terrain or water lies as low. Ground that this event sets never does.
   */
  ground(keys: GroundEvent): number {
    return this.send({ ground: keys });
  }

  /**
   * A piece of ground: particles collide with it, decals lie on it, and weather lands on it. Its
   * corners are rounded to 1/1024 m. A roof or a bridge is a piece like any other.
   */
  terrain(keys: TerrainEvent): number {
    return this.send({ terrain: keys });
  }

  /** A level rectangle of water, wet wherever the ground is lower. */
  water(keys: WaterEvent): number {
    return this.send({ water: keys });
  }

  /** An invisible solid that particles collide with. */
  collider(keys: ColliderEvent): number {
    return this.send({ collider: keys });
  }

  /** A sealed box on the world's axes. Weather lands on its top, and a view inside it is sent none. */
  interior(keys: InteriorEvent): number {
    return this.send({ interior: keys });
  }

  /** Removes a feature. */
  remove(keys: RemoveEvent): number {
    return this.send({ remove: keys });
  }

  /** Sets the stage's light. */
  light(keys: SetLightEvent = {}): number {
    return this.send({ light: keys });
  }

  /** Linear fog over view depth, in metres. As an event, it sets the stage's. */
  fog(keys: FogEvent): number {
    return this.send({ fog: keys });
  }

  /** Sets how hard it rains and snows, each from 0 to 1. Nothing falls up to 0.25. */
  weather(keys: WeatherEvent = {}): number {
    return this.send({ weather: keys });
  }

  /** Sets the time of day, which gives the sky and the light. A stage starts at dusk, 0.79, and stays there. */
  timeOfDay(keys: TimeOfDayEvent): number {
    return this.send({ time_of_day: keys });
  }

  /** Plays a sound once. */
  sound(keys: SoundEvent): number {
    return this.send({ sound: keys });
  }

  /** Keeps a line under watch in every tick, in place of any that had the id. Sightlines have ids of their own. */
  sightline(keys: SightlineEvent): number {
    return this.send({ sightline: keys });
  }

  /** Ends the watch on a line. */
  removeSightline(keys: RemoveSightlineEvent): number {
    return this.send({ remove_sightline: keys });
  }

  /** Sets a stage's options. Each is off at first, and one that is absent stays as it is. */
  rules(keys: RulesEvent = {}): number {
    return this.send({ rules: keys });
  }

  /** Names this tick in the stage's recording, if it has one. */
  marker(keys: MarkerEvent): number {
    return this.send({ marker: keys });
  }

  /** Starts or stops recording the stage. */
  record(keys: RecordEvent): number {
    return this.send({ record: keys });
  }

  /** Stops every instance of this sender, frees their ids, and removes its sightlines. */
  clear(keys: ClearEvent = {}): number {
    return this.send({ clear: keys });
  }

  /** Closes the stage and tells its viewers. */
  closeStage(keys: CloseStageEvent = {}): number {
    return this.send({ close_stage: keys });
  }
}
