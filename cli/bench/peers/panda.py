"""`plaza` on Panda3D's particle system, with no rendering. It has no bounce, and its sink stands in for the spring."""

import statistics
import time
from typing import Any

from panda3d import core, physics

EMITTERS, TICK_SECONDS = 500, 1 / 60
WARM_UP_TICKS, ROUNDS, ROUND_TICKS = 180, 5, 120


def forces(motion: int) -> list[Any]:
    def lift(up: float) -> Any:
        return physics.LinearVectorForce(0, 0, up)

    sink = physics.LinearSinkForce(core.Point3(0, 0, 0), physics.LinearDistanceForce.FT_ONE_OVER_R, 1, 9)
    return [
        [lift(-3)],
        [physics.LinearFrictionForce(1), lift(0.5)],
        [sink, lift(-1)],
        [physics.LinearFrictionForce(1), physics.LinearNoiseForce(4)],
        [lift(-9.81)],
    ][motion]


def emitter(root: Any, motion: int) -> Any:
    factory, shape, system = physics.PointParticleFactory(), physics.SphereVolumeEmitter(), physics.ParticleSystem(320)
    factory.set_lifespan_base(2)
    factory.set_lifespan_spread(1)
    shape.set_radius(0.01)
    shape.set_emission_type(physics.BaseParticleEmitter.ET_RADIATE)
    shape.set_amplitude(1.5)
    shape.set_offset_force(core.Vec3(0, 0, 3.5))
    system.set_factory(factory)
    system.set_emitter(shape)
    system.set_birth_rate(0.05)
    system.set_litter_size(5)
    system.set_render_parent(root)
    node, field = physics.PhysicalNode("emitter"), physics.ForceNode("forces")
    node.add_physical(system)
    root.attach_new_node(node).attach_new_node(field)
    for force in forces(motion):
        field.add_force(force)
        system.add_linear_force(force)
    return system


def measure(motions: int) -> dict[str, float]:
    """Plays the first so many of the five motions."""
    root, world, manager = core.NodePath("root"), physics.PhysicsManager(), physics.ParticleSystemManager()
    world.attach_linear_integrator(physics.LinearEulerIntegrator())
    manager.set_frame_stepping(1 << 30)
    systems = [emitter(root, nth % motions) for nth in range(EMITTERS)]
    for system in systems:
        world.attach_physical(system)
        manager.attach_particlesystem(system)

    def living() -> int:
        return sum(system.get_living_particles() for system in systems)

    def run(ticks: int) -> float:
        start = time.perf_counter_ns()
        for _ in range(ticks):
            manager.do_particles(TICK_SECONDS)
            world.do_physics(TICK_SECONDS)
        return (time.perf_counter_ns() - start) / ticks / living()

    run(WARM_UP_TICKS)
    rounds = [run(ROUND_TICKS) for _ in range(ROUNDS)]
    return {"ns_per_particle_tick": statistics.median(rounds), "particles": living()}
