// `plaza` on quarks.core, as JSON. It has particles, shapes and behaviours, but leaves the loop to its host, so that is here.
// Only motion is stepped: Emberline leaves colour and size to its viewers.

import { ApplyCollision, ApplyForce, ConeEmitter, ConstantValue, LimitSpeedOverLife, OrbitOverLife, SpriteParticle, TurbulenceField, Vector3 } from "quarks.core";

const [EMITTERS, BIRTHS_PER_SECOND, TICK_SECONDS] = [500, 100, 1 / 60];
const [WARM_UP_TICKS, ROUNDS, ROUND_TICKS] = [180, 5, 120];

/** @typedef {import("quarks.core").Behavior} Behavior */

/** Its cone points along +Z. @param {number} up */
const lift = (up) => new ApplyForce(new Vector3(0, 0, 1), new ConstantValue(up));
/** @param {number} perSecond */
const drag = (perSecond) => new LimitSpeedOverLife(/** @type {any} */ (new ConstantValue(0)), perSecond / 20);
/** @param {number} each */
const cube = (each) => new Vector3(each, each, each);
const ground = { resolve: (/** @type {Vector3} */ at, /** @type {Vector3} */ normal) => at.z < -1 && ((at.z = -1), Boolean(normal.set(0, 0, 1))) };

/** @type {(() => Behavior[])[]} */
const MOTIONS = [
  () => [lift(-3)],
  () => [drag(1.5), lift(0.5)],
  () => [new OrbitOverLife(new ConstantValue(3), new Vector3(0, 0, 1)), lift(-1)],
  () => [drag(1), new TurbulenceField(cube(3), 1, cube(4), cube(0))],
  () => [lift(-9.81), new ApplyCollision(ground, 0.5)],
];

class Emitter {
  /** Dead ones stay past `live`, to be used again. @type {SpriteParticle[]} */
  particles = [];
  live = 0;
  owed = 0;
  shape = new ConeEmitter({ radius: 0, angle: (25 * Math.PI) / 180 });

  /** @param {Behavior[]} behaviours */
  constructor(behaviours) {
    this.behaviours = behaviours;
  }

  step() {
    const { particles, behaviours } = this;
    for (this.owed += BIRTHS_PER_SECOND * TICK_SECONDS; this.owed >= 1; this.owed--) {
      const born = (particles[this.live++] ??= new SpriteParticle());
      born.reset();
      [born.age, born.life, born.startSpeed] = [0, 1 + 2 * Math.random(), 2 + 3 * Math.random()];
      this.shape.initialize(born, /** @type {any} */ (undefined));
      for (const behaviour of behaviours) behaviour.initialize(born, /** @type {any} */ (undefined));
    }
    for (const behaviour of behaviours) {
      behaviour.frameUpdate(TICK_SECONDS);
      for (let at = 0; at < this.live; at++) behaviour.update(particles[at], TICK_SECONDS);
    }
    for (let at = this.live - 1; at >= 0; at--) {
      const particle = particles[at];
      particle.position.addScaledVector(particle.velocity, TICK_SECONDS);
      particle.age += TICK_SECONDS;
      if (particle.died) [particles[at], particles[this.live]] = [particles[--this.live], particle];
    }
    return this.live;
  }
}

/** @param {(() => Behavior[])[]} motions */
function measure(motions) {
  const emitters = Array.from({ length: EMITTERS }, (_, nth) => new Emitter(motions[nth % motions.length]()));
  /** @param {number} ticks */
  const run = (ticks) => {
    const start = performance.now();
    let stepped = 0;
    for (let tick = 0; tick < ticks; tick++) for (const emitter of emitters) stepped += emitter.step();
    return ((performance.now() - start) * 1e6) / stepped;
  };
  run(WARM_UP_TICKS);
  const rounds = Array.from({ length: ROUNDS }, () => run(ROUND_TICKS)).sort((a, b) => a - b);
  return { ns_per_particle_tick: rounds[ROUNDS >> 1], particles: emitters.reduce((sum, { live }) => sum + live, 0) };
}

console.log(JSON.stringify({ ballistic: measure(MOTIONS.slice(0, 1)), plaza: measure(MOTIONS) }));
