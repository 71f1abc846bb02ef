// Measures `plaza` on quarks.core, and prints JSON. That library has particles, shapes and behaviours, but leaves the
// loop to its host, so the loop is here. Only motion is stepped: Emberline leaves colour and size to its viewers.

import {
  ApplyCollision,
  ApplyForce,
  ConeEmitter,
  ConstantValue,
  LimitSpeedOverLife,
  OrbitOverLife,
  SpriteParticle,
  TurbulenceField,
  Vector3,
} from "quarks.core";

// These match `emberline bench sim --scale 10`.
const EMITTERS = 500;
const SPAWNS_PER_SECOND = 100;
const TICK_SECONDS = 1 / 60;
const WARM_UP_TICKS = 180;
const ROUNDS = 5;
const ROUND_TICKS = 120;

// The library's cone points along +Z, so that is up here.
const GROUND_Z = -1;

/** @typedef {import("quarks.core").Behavior} Behavior */
/** @typedef {() => Behavior[]} Motion */

/** What is passed where the library expects its host's own state. @type {any} */
const NO_HOST = undefined;

/** @param {number} acceleration */
function upwardForce(acceleration) {
  return new ApplyForce(new Vector3(0, 0, 1), new ConstantValue(acceleration));
}

/** Drag is a speed limit of 0 that is approached gradually. @param {number} perSecond */
function drag(perSecond) {
  return new LimitSpeedOverLife(/** @type {any} */ (new ConstantValue(0)), perSecond / 20);
}

/** @param {number} value */
function sameOnEachAxis(value) {
  return new Vector3(value, value, value);
}

const ground = {
  /**
   * Lifts a position that is under the ground onto it, and returns whether it was under.
   * @param {Vector3} position
   * @param {Vector3} normal
   */
  resolve(position, normal) {
    const isUnderGround = position.z < GROUND_Z;
    if (isUnderGround) {
      position.z = GROUND_Z;
      normal.set(0, 0, 1);
    }
    return isUnderGround;
  },
};

/** The nearest behaviours to each of the five motions of `plaza`. The first is ballistic. @type {Motion[]} */
const MOTIONS = [
  () => [upwardForce(-3)],
  () => [drag(1.5), upwardForce(0.5)],
  () => [new OrbitOverLife(new ConstantValue(3), new Vector3(0, 0, 1)), upwardForce(-1)],
  () => [drag(1), new TurbulenceField(sameOnEachAxis(3), 1, sameOnEachAxis(4), sameOnEachAxis(0))],
  () => [upwardForce(-9.81), new ApplyCollision(ground, 0.5)],
];

class Emitter {
  /** The live particles come first. Dead ones stay after them, to be used again. @type {SpriteParticle[]} */
  particles = [];
  liveCount = 0;
  /** The fraction of a spawn that is carried over to the next tick. */
  spawnsDue = 0;
  shape = new ConeEmitter({ radius: 0, angle: (25 * Math.PI) / 180 });

  /** @param {Behavior[]} behaviours */
  constructor(behaviours) {
    this.behaviours = behaviours;
  }

  step() {
    this.spawnsDue += SPAWNS_PER_SECOND * TICK_SECONDS;
    while (this.spawnsDue >= 1) {
      this.spawn();
      this.spawnsDue -= 1;
    }
    for (const behaviour of this.behaviours) {
      behaviour.frameUpdate(TICK_SECONDS);
      for (let index = 0; index < this.liveCount; index++) {
        behaviour.update(this.particles[index], TICK_SECONDS);
      }
    }
    this.moveAndAge();
  }

  spawn() {
    this.particles[this.liveCount] ??= new SpriteParticle();
    const particle = this.particles[this.liveCount];
    this.liveCount += 1;

    particle.reset();
    particle.age = 0;
    particle.life = 1 + 2 * Math.random();
    particle.startSpeed = 2 + 3 * Math.random();
    this.shape.initialize(particle, NO_HOST);
    for (const behaviour of this.behaviours) {
      behaviour.initialize(particle, NO_HOST);
    }
  }

  moveAndAge() {
    const { particles } = this;
    // It goes backwards, so the last live particle, which takes a dead one's place, has already been stepped.
    for (let index = this.liveCount - 1; index >= 0; index--) {
      const particle = particles[index];
      particle.position.addScaledVector(particle.velocity, TICK_SECONDS);
      particle.age += TICK_SECONDS;
      if (particle.died) {
        this.liveCount -= 1;
        particles[index] = particles[this.liveCount];
        particles[this.liveCount] = particle;
      }
    }
  }
}

/**
 * Steps some ticks, and returns the nanoseconds for each particle and tick.
 * @param {Emitter[]} emitters
 * @param {number} ticks
 */
function run(emitters, ticks) {
  const start = performance.now();
  let particleTicks = 0;
  for (let tick = 0; tick < ticks; tick++) {
    for (const emitter of emitters) {
      emitter.step();
      particleTicks += emitter.liveCount;
    }
  }
  const nanoseconds = (performance.now() - start) * 1e6;
  return nanoseconds / particleTicks;
}

/** @param {Motion[]} motions */
function measure(motions) {
  const emitters = Array.from({ length: EMITTERS }, (_, index) => new Emitter(motions[index % motions.length]()));
  run(emitters, WARM_UP_TICKS);
  const rounds = Array.from({ length: ROUNDS }, () => run(emitters, ROUND_TICKS));
  rounds.sort((left, right) => left - right);
  return {
    ns_per_particle_tick: rounds[Math.floor(ROUNDS / 2)],
    particles: emitters.reduce((sum, emitter) => sum + emitter.liveCount, 0),
  };
}

console.log(JSON.stringify({ ballistic: measure(MOTIONS.slice(0, 1)), plaza: measure(MOTIONS) }));
