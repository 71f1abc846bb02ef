//! A stage's first level ground gives way to terrain and water that lie as low.

use emberline_proto::v1::{Event, Ground, Remove, Spawn, Terrain, Water};
use glam::DVec3;

use crate::harness::{Pair, area, assert_near, laid_rows, terrain_of};

/// One particle that falls, and stays where it lands.
const DROP: &str = "[[emitter]]\nemit.burst = 1\nbirth.life = 9\nmotion = { gravity = 9.81, collision.bounce = 0 }";
/// A decal 2 m square.
const DECAL: &str = "[[decal]]\nradius = 1";

/// Adds a 16 m square of terrain, 2 m down.
fn pit() -> Event {
    terrain_of(1, |_, _| -2.0).into()
}

/// Adds a square of water with 4 m sides about the origin.
fn pond(height: f64) -> Event {
    Water { id: 2, position: Some((DVec3::Y * height).into()), length: 4.0, width: 4.0, ..Water::default() }.into()
}

/// Returns how high a particle is, two seconds after it was dropped from 1 m at this distance along +X.
fn height_after_drop(world: &[Event], x: f64) -> f64 {
    let mut pair = Pair::playing_file(DROP, [x, 1.0, 0.0]);
    for event in world {
        pair.send(event.clone());
    }
    pair.particles_after(120)[0].position.y
}

/// Returns the area of a decal's triangles that lie at a height.
fn area_at(pair: &Pair, height: f64) -> f64 {
    let rows = laid_rows(pair.replica(), "ground-effect");
    let is_at_height = |triangle: &&[[f64; 4]]| triangle.iter().all(|&[_, y, ..]| y == height);
    rows.chunks(3).filter(is_at_height).map(area).sum()
}

#[test]
fn a_particle_falls_into_a_pit_or_a_pond_and_lands_on_the_level_beside_them() {
    assert_near(height_after_drop(&[pit()], 0.0), -2.0, 0.001);
    assert_near(height_after_drop(&[pit()], 9.0), 0.0, 0.001);
    assert!(height_after_drop(&[pond(-0.5)], 0.0) < -10.0);
    assert_near(height_after_drop(&[pond(-0.5)], 3.0), 0.0, 0.001);
    // A flood lies on the level ground.
    assert_near(height_after_drop(&[pond(0.5)], 0.0), 0.0, 0.001);
}

#[test]
fn ground_that_the_game_has_set_stays_over_a_pit() {
    assert_near(height_after_drop(&[pit(), Ground::at(Some(0.0)).into()], 0.0), 0.0, 0.001);
}

#[test]
fn a_particle_at_rest_falls_when_a_deep_pit_opens_under_it() {
    let mut pair = Pair::playing_file(DROP, [0.0, 0.5, 0.0]);
    // With a far pond the level ground has an opening already, so that only the pit's own opening is new.
    let position = Some(DVec3::new(50.0, -1.0, 0.0).into());
    pair.send(Water { id: 2, position, length: 1.0, width: 1.0, ..Water::default() });
    assert_near(pair.particles_after(60)[0].position.y, 0.0, 0.001);

    pair.send(terrain_of(1, |_, _| -9.0));
    assert_near(pair.particles_after(150)[0].position.y, -9.0, 0.001);
}

#[test]
fn water_at_or_below_the_level_is_wet_with_no_bed() {
    for height in [0.0, -3.0] {
        let mut pair = Pair::empty();
        pair.send(pond(height));
        pair.run(1);
        // All of its 8 × 8 cells are drawn, as two triangles each.
        assert_eq!(pair.rows::<9>("water").len(), 8 * 8 * 6, "at {height}");
    }
}

#[test]
fn a_decal_on_the_edge_of_a_pit_lies_once_on_each_side() {
    let mut pair = Pair::with_effects(&[("test", DECAL)]);
    pair.send(terrain_of(1, |_, _| -0.5));
    // The pit ends at 8, so three quarters of the decal's 4 m² are over it.
    pair.send(Spawn::new(1, "test", [7.5, 0.0, 0.0]));
    pair.run(1);
    assert_near(area_at(&pair, -0.5), 3.0, 1e-6);
    assert_near(area_at(&pair, 0.0), 1.0, 1e-6);

    pair.send(Remove { id: 1 });
    pair.run(1);
    assert_near(area_at(&pair, 0.0), 4.0, 1e-6);
}

#[test]
fn a_decal_on_terrain_at_the_levels_own_height_is_not_doubled() {
    let mut pair = Pair::playing_file(DECAL, [0.3, 0.0, 0.2]);
    pair.send(terrain_of(1, |_, _| 0.0));
    pair.run(1);
    assert_near(area_at(&pair, 0.0), 4.0, 1e-6);
}

#[test]
fn a_decal_leaves_out_the_level_over_a_deep_pit_or_a_pond_whether_or_not_the_game_draws_them() {
    for hidden in [false, true] {
        let deep_pit = Terrain { hidden, ..terrain_of(1, |_, _| -30.0) };
        let position = Some(DVec3::new(6.0, -30.0, 0.0).into());
        let deep_pond = Water { id: 1, position, length: 4.0, width: 4.0, hidden, color: None };
        for opening in [Event::from(deep_pit), deep_pond.into()] {
            // Both end at 8, so a quarter of the decal's 4 m² is beside them.
            let mut pair = Pair::playing_file(DECAL, [7.5, 0.0, 0.0]);
            pair.run(1);
            pair.send(opening);
            pair.run(1);
            assert_near(area_at(&pair, 0.0), 1.0, 1e-6);

            pair.send(Ground::at(Some(0.0)));
            pair.run(1);
            assert_near(area_at(&pair, 0.0), 4.0, 1e-6);
        }
    }
}
