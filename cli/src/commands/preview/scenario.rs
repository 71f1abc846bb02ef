//! The events that show one effect off by itself: a ribbon needs to move, footprints need soft ground, and foam water.

use anyhow::Result;
use emberline_effects::format::{EffectFile, Emit};
use emberline_proto::v1::{Event, Ground, HeightMap, Move, Play, Spawn, Terrain, TimeOfDay, Water, Wind, terrain};
use emberline_sim::{Loopback, Options, Sender, Stage};
use glam::{DVec3, Quat, Vec3};

use crate::effects::SoloEffect;
use crate::parsing::{number_within, three_numbers_within};

const FRAMES_PER_SECOND: f64 = 60.0;
/// The radius of the circle that a moving effect goes round.
const CIRCLE_METRES: f64 = 1.8;
// The defaults that the flags' help gives.
const FLYING_METRES_PER_SECOND: f64 = 6.0;
const WALKING_METRES_PER_SECOND: f64 = 1.5;
const FLYING_HEIGHT_METRES: f64 = 1.2;

/// The beach rises this much for each metre along +X, and meets the water at the origin.
const BEACH_SLOPE: f64 = 0.15;
/// The beach reaches this far from the origin along X and Z.
const BEACH_REACH_METRES: f64 = 60.0;

/// The flags that say how an effect is previewed.
#[derive(Clone, clap::Args)]
pub struct ScenarioFlags {
    /// Move the effect round a circle at this many metres a second [default: 6 with a ribbon or births by
    /// distance, 1.5 with footprints or foam, else 0]
    #[arg(long, value_name = "N", value_parser = parse_amount)]
    speed: Option<f64>,
    /// Lift the effect this many metres [default: 1.2 with a ribbon or a beam and no decal of limited life; with
    /// an import, animated emitters or a model, enough to clear the floor; else 0]
    #[arg(long, value_name = "N", value_parser = parse_amount)]
    pub(super) height: Option<f64>,
    /// Play one of the effect's scripts, after the default one
    #[arg(long, value_name = "NAME")]
    script: Option<String>,
    /// Play the effect with this seed; another gives other random numbers
    #[arg(long, value_name = "N", default_value = "0")]
    seed: u64,
    /// Blow a wind of this velocity, in metres a second
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = parse_wind)]
    wind: Option<Vec3>,
}

fn parse_wind(text: &str) -> Result<Vec3, &'static str> {
    let velocity = three_numbers_within(text, 1000.0).ok_or("write three numbers from -1000 to 1000, as 3,0,-1")?;
    Ok(DVec3::from(velocity).as_vec3())
}

fn parse_amount(text: &str) -> Result<f64, &'static str> {
    number_within(text, 0.0..=1000.0).ok_or("write a number from 0 to 1000")
}

/// Where a previewed effect is in each frame, and what surrounds it.
#[derive(Clone)]
pub(super) struct Scenario {
    /// The event that spawns the effect, but for its pose.
    spawn: Spawn,
    /// The script that is played after the spawn.
    script: Option<String>,
    /// The effect's speed round its circle. At 0 it stays at the origin.
    metres_per_second: f64,
    /// The effect's height above the ground.
    height_metres: f64,
    /// Whether the level ground is replaced by a soft beach and water.
    has_beach: bool,
    /// The wind's velocity, if there is a wind.
    wind: Option<Vec3>,
}

impl Scenario {
    /// The scenario that the flags ask for, with defaults that suit the effect's file.
    pub(super) fn new(flags: &ScenarioFlags, file: &EffectFile, spawn: Spawn) -> Self {
        let has_beach = file.footprints.is_some() || file.foam.is_some();
        let has_ribbon = !file.ribbons.is_empty();
        let emits_by_distance = file.emitters.iter().any(|emitter| emitter.emit.per_metre != Emit::default().per_metre);
        let usual_speed = if has_ribbon || emits_by_distance {
            FLYING_METRES_PER_SECOND
        } else if has_beach {
            WALKING_METRES_PER_SECOND
        } else {
            0.0
        };

        let has_strip = has_ribbon || !file.beams.is_empty();
        let has_passing_decal = file.decals.iter().any(|decal| decal.life != 0.0);
        let usual_height = if has_strip && !has_passing_decal { FLYING_HEIGHT_METRES } else { 0.0 };
        Self {
            spawn: Spawn { seed: Some(flags.seed), ..spawn },
            wind: flags.wind,
            script: flags.script.clone(),
            metres_per_second: flags.speed.unwrap_or(usual_speed),
            height_metres: flags.height.unwrap_or(usual_height),
            has_beach,
        }
    }

    /// The same scenario with the effect at another height.
    pub(super) fn at_height(&self, height_metres: f64) -> Self {
        Self { height_metres, ..self.clone() }
    }

    /// Whether the effect has to be told where it is in each frame.
    pub(super) fn moves(&self) -> bool {
        self.metres_per_second > 0.0
    }

    /// The move that puts the effect where it is at a frame.
    pub(super) fn pose(&self, frame: u32) -> Move {
        let angle = f64::from(frame) / FRAMES_PER_SECOND * self.metres_per_second / CIRCLE_METRES;
        let radius = if self.moves() { CIRCLE_METRES } else { 0.0 };
        let ground_height = if self.has_beach { BEACH_SLOPE * radius * angle.cos() } else { 0.0 };
        let position = DVec3::new(radius * angle.cos(), ground_height + self.height_metres, -radius * angle.sin());
        Move { rotation: Some(Quat::from_rotation_y(angle as f32).into()), ..Move::to(self.spawn.id, position) }
    }

    /// The events that start the effect at a frame.
    pub(super) fn start_events(&self, frame: u32) -> Vec<Event> {
        let Move { position, rotation, id, .. } = self.pose(frame);
        let mut events = vec![Spawn { position, rotation, ..self.spawn.clone() }.into()];
        events.extend(self.wind.map(|velocity| Wind::new(velocity).into()));
        if self.has_beach {
            events.extend(beach_events());
        }
        if let Some(script) = &self.script {
            events.push(Play { id, script: script.clone() }.into());
        }
        events
    }

    /// Plays frames 0 to `last_frame` on a stage of its own, and calls `on_frame` after each.
    pub(super) fn play(
        &self,
        solo: &SoloEffect,
        last_frame: u32,
        mut on_frame: impl FnMut(u32, &mut Loopback),
    ) -> Result<Loopback> {
        let mut stream = Loopback::new(Stage::new(solo.library.clone(), Options::default()));
        let sender = Sender::default();
        for event in self.start_events(0) {
            stream.stage.apply(&sender, &event)?;
        }
        for frame in 0..=last_frame {
            // A move is refused once the effect has ended.
            let _ = stream.stage.apply(&sender, &self.pose(frame).into());
            stream.step()?;
            on_frame(frame, &mut stream);
        }
        Ok(stream)
    }
}

/// A beach in daylight, with water towards −X.
fn beach_events() -> [Event; 4] {
    let row = [-BEACH_REACH_METRES, BEACH_REACH_METRES].map(|x| (x * BEACH_SLOPE) as f32);
    let map = HeightMap { columns: 2, spacing: 2.0 * BEACH_REACH_METRES as f32, heights: row.repeat(2) };
    let sand_color = vec![0.5, 0.44, 0.33];
    let beach = Terrain {
        id: 1,
        position: Some(DVec3::new(-BEACH_REACH_METRES, 0.0, -BEACH_REACH_METRES).into()),
        shape: Some(terrain::Shape::HeightMap(map)),
        colors: sand_color,
        soft: true,
        hidden: false,
    };
    let water_centre = DVec3::NEG_X * 10.0;
    let water = Water { id: 2, position: Some(water_centre.into()), length: 48.0, width: 48.0, ..Water::default() };
    let daylight = TimeOfDay { fraction: 0.7, day_seconds: 0.0 };
    [Ground::at(None).into(), beach.into(), water.into(), daylight.into()]
}
