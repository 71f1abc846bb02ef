//! Each family of drawable changes the picture, and alike on both paths.

use emberline_proto::v1::{Batch, Event, Ground, Material, Spawn, TimeOfDay, Water, Weather, material};
use emberline_viewer::Scene;
use emberline_viewer::agreement::{self, fraction_differing};
use glam::{DVec3, Vec3};

use crate::fixture::{SimulatedStage, look_at, terrain_of};

/// An effect that draws nothing, for families that an event brings about by itself.
const EMPTY_EFFECT: &str = "[owner]";

const NOON: TimeOfDay = TimeOfDay { fraction: 0.5, day_seconds: 0.0 };

/// One way to make a family show, on uneven ground in daylight.
struct Case {
    /// The family's name in a look.
    family: &'static str,
    /// The lines of the effect `test`.
    effect: &'static str,
    /// What the family needs in the world, which the picture without it has too.
    setting: Option<Event>,
    /// The event that makes the family show.
    trigger: Event,
}

impl Case {
    /// A case in which an effect walks through the middle of the ground.
    fn walking(family: &'static str, effect: &'static str) -> Self {
        let walker = Spawn { velocity: Some((Vec3::X * 2.0).into()), ..Spawn::new(1, "test", [-1.5, 0.0, 0.0]) };
        Self { family, effect, setting: None, trigger: walker.into() }
    }

    /// A case that needs no effect.
    fn of_event(family: &'static str, trigger: impl Into<Event>) -> Self {
        Self { family, effect: EMPTY_EFFECT, setting: None, trigger: trigger.into() }
    }

    /// Plays the case's world, with or without its trigger.
    #[track_caller]
    fn play(&self, is_triggered: bool) -> SimulatedStage {
        let mut stage = SimulatedStage::with_effect(self.effect, [240, 180]);
        stage.send(Ground::at(None));
        stage.send(terrain_of(DVec3::ZERO, |x, z| 0.1 * (x + 0.7 * z).sin()));
        stage.send(NOON);
        if let Some(setting) = &self.setting {
            stage.send(setting.clone());
        }
        if is_triggered {
            stage.send(self.trigger.clone());
        }
        // Weather takes some seconds to fill the air.
        stage.run(if self.family == "weather" { 600 } else { 70 });

        let has_family = stage.replica().sources().any(|source| source.look().family == self.family);
        assert_eq!(has_family, is_triggered, "{}", self.family);
        stage
    }

    /// Checks that the trigger changes the picture, and that the paths agree, before, at and after a tick.
    #[track_caller]
    fn assert_shows(&self) {
        let family = self.family;
        let scene = clear_noon_scene();
        let mut without = self.play(false);
        let mut with = self.play(true);
        for ticks_after in [-0.5, 0.0, 1.5] {
            let bare = without.draw(&scene, ticks_after);
            let shown = with.draw(&scene, ticks_after);
            let changed = fraction_differing(&bare.gpu.picture, &shown.gpu.picture);
            assert!(changed > 0.001, "{family} changes only {changed} of the pixels");
            let differing = shown.fraction_differing();
            assert!(differing <= agreement::FRACTION_MAX, "with {family}, the paths differ in {differing}");
        }
    }
}

/// The sky and light of an empty stage at noon. Every picture uses them, so that weather counts only for its drops.
fn clear_noon_scene() -> Scene {
    let mut stage = SimulatedStage::with_effect(EMPTY_EFFECT, [1, 1]);
    stage.send(Ground::at(None));
    stage.send(NOON);
    stage.run(1);
    Scene::of(stage.replica(), look_at([0.0, 2.2, 3.0], [0.0, 0.3, 0.0]))
}

fn pond() -> Event {
    Water { id: 2, position: Some((DVec3::Y * 0.4).into()), length: 9.0, width: 9.0, ..Water::default() }.into()
}

#[test]
fn closed_forms_show_on_both_paths() {
    let effect = "[[emitter]]
        emit.rate = 90
        closed_form = { type = 'spinning_arc', a.vector = [1, 1, 0], c.vector = [0, 5, 0], scale.end = 2, opacity.end = 0 }";
    Case::walking("closed-form", effect).assert_shows();
}

#[test]
fn ribbons_show_on_both_paths() {
    Case::walking("ribbon", "[[ribbon]]\nposition = [0, 0.5, 0]\nlife = 1").assert_shows();
}

#[test]
fn beams_show_on_both_paths() {
    Case::walking("beam", "[[beam]]\nposition = [0, 1, 0]\ntargets = [[-2, 0.5, 0]]\npersistent = true").assert_shows();
}

#[test]
fn shadows_show_on_both_paths() {
    Case::walking("shadow", "[[decal]]\ntype = 'shadow'").assert_shows();
}

#[test]
fn rings_show_on_both_paths() {
    Case::walking("ring", "[[decal]]\ntype = 'ring'").assert_shows();
}

#[test]
fn still_ground_effects_show_on_both_paths() {
    let standing = Spawn::new(1, "test", DVec3::ZERO);
    Case { family: "ground-effect", effect: "[[decal]]", setting: None, trigger: standing.into() }.assert_shows();
}

#[test]
fn footprints_show_on_both_paths() {
    Case::walking("footprint", "[footprints]\nstride = 0.4").assert_shows();
}

#[test]
fn foam_shows_on_both_paths() {
    Case { setting: Some(pond()), ..Case::walking("foam", "[foam]") }.assert_shows();
}

#[test]
fn water_shows_on_both_paths() {
    Case::of_event("water", pond()).assert_shows();
}

#[test]
fn rain_shows_on_both_paths() {
    Case::of_event("weather", Weather { rain: 1.0, ..Weather::default() }).assert_shows();
}

#[test]
fn snow_shows_on_both_paths() {
    Case::of_event("weather", Weather { snow: 1.0, ..Weather::default() }).assert_shows();
}

#[test]
fn batches_show_on_both_paths() {
    let triangle = Batch {
        id: 1,
        positions: vec![-1.0, 0.2, 0.0, 1.0, 0.2, 0.0, 0.0, 1.0, 0.0],
        material: Some(Material { blend: material::Blend::Opaque.into(), ..Material::default() }),
        ..Batch::default()
    };
    Case::of_event("batch", triangle).assert_shows();
}
