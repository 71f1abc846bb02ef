"""`plaza` on Panda3D's particle system, with no rendering. It has no bounce, and its sink stands in for the spring."""

import statistics
import time
from typing import Any

from panda3d import core, physics

# These match `emberline bench sim --scale 10`.
EMITTERS = 500
TICK_SECONDS = 1 / 60
WARM_UP_TICKS = 180
ROUNDS = 5
ROUND_TICKS = 120
# An emitter spawns 100 particles a second, which live for 3 s at most.
PARTICLES_PER_EMITTER_MAX = 320


def upward_force(acceleration: float) -> Any:
    """Panda3D's +Z is up."""
    return physics.LinearVectorForce(0, 0, acceleration)


def forces_of(motion: int) -> list[Any]:
    """The nearest forces to those of one of the five motions of `plaza`."""
    sink = physics.LinearSinkForce(core.Point3(0, 0, 0), physics.LinearDistanceForce.FT_ONE_OVER_R, 1, 9)
    forces_by_motion = [
        [upward_force(-3)],
        [physics.LinearFrictionForce(1), upward_force(0.5)],
        [sink, upward_force(-1)],
        [physics.LinearFrictionForce(1), physics.LinearNoiseForce(4)],
        [upward_force(-9.81)],
    ]
    return forces_by_motion[motion]


def add_emitter(root: Any, motion: int) -> Any:
    """Adds a fountain to the scene graph, and returns its particle system."""
    factory = physics.PointParticleFactory()
    factory.set_lifespan_base(2)
    factory.set_lifespan_spread(1)

    shape = physics.SphereVolumeEmitter()
    shape.set_radius(0.01)
    shape.set_emission_type(physics.BaseParticleEmitter.ET_RADIATE)
    shape.set_amplitude(1.5)
    shape.set_offset_force(core.Vec3(0, 0, 3.5))

    system = physics.ParticleSystem(PARTICLES_PER_EMITTER_MAX)
    system.set_factory(factory)
    system.set_emitter(shape)
    # Panda3D's birth rate is the time between births: five particles every 0.05 s.
    system.set_birth_rate(0.05)
    system.set_litter_size(5)
    system.set_render_parent(root)

    emitter_node = physics.PhysicalNode("emitter")
    emitter_node.add_physical(system)
    force_node = physics.ForceNode("forces")
    root.attach_new_node(emitter_node).attach_new_node(force_node)
    for force in forces_of(motion):
        force_node.add_force(force)
        system.add_linear_force(force)
    return system


class Plaza:
    """The emitters, with the two managers that Panda3D steps them through."""

    def __init__(self, motion_count: int) -> None:
        self.root = core.NodePath("root")
        self.physics_manager = physics.PhysicsManager()
        self.physics_manager.attach_linear_integrator(physics.LinearEulerIntegrator())
        self.particle_manager = physics.ParticleSystemManager()
        # It renders once in this many frames, which is never.
        self.particle_manager.set_frame_stepping(1 << 30)
        self.systems = [add_emitter(self.root, index % motion_count) for index in range(EMITTERS)]
        for system in self.systems:
            self.physics_manager.attach_physical(system)
            self.particle_manager.attach_particlesystem(system)

    def live_particles(self) -> int:
        return sum(system.get_living_particles() for system in self.systems)

    def run(self, ticks: int) -> float:
        """Steps some ticks, and returns the nanoseconds for each particle and tick."""
        start = time.perf_counter_ns()
        for _ in range(ticks):
            self.particle_manager.do_particles(TICK_SECONDS)
            self.physics_manager.do_physics(TICK_SECONDS)
        nanoseconds = time.perf_counter_ns() - start
        return nanoseconds / ticks / self.live_particles()


def measure(motion_count: int) -> dict[str, float]:
    """Plays the first `motion_count` of the five motions."""
    plaza = Plaza(motion_count)
    plaza.run(WARM_UP_TICKS)
    rounds = [plaza.run(ROUND_TICKS) for _ in range(ROUNDS)]
    return {"ns_per_particle_tick": statistics.median(rounds), "particles": plaza.live_particles()}
