//! The events that show one effect off by itself: a ribbon needs to move, footprints soft ground, and foam water.

use emberline_effects::format::EffectFile;
use emberline_proto::v1::{Event, Ground, HeightMap, Move, Play, Spawn, Terrain, TimeOfDay, Water, terrain};
use glam::{DVec3, Quat};

const CIRCLE_METRES: f64 = 1.8;
const BEACH_SLOPE: f64 = 0.15;
const TICKS_PER_SECOND: f64 = 60.0;

/// How an effect is previewed.
#[derive(Clone, clap::Args)]
pub struct Staging {
    /// Move it round a circle at this many metres a second [default: 6 with a ribbon, 1.5 with footprints or foam, else 0]
    #[arg(long, value_name = "N", value_parser = amount)]
    speed: Option<f64>,
    /// Lift it this many metres [default: 1.2 with a ribbon or a beam and no decal of limited life; with animated emitters
    /// or a model, enough to clear the floor; else 0]
    #[arg(long, value_name = "N", value_parser = amount)]
    pub height: Option<f64>,
    /// Play one of its scripts, after the default one
    #[arg(long, value_name = "NAME")]
    script: Option<String>,
}

fn amount(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|amount| (0.0..=1000.0).contains(amount)).ok_or("write a number from 0 to 1000")
}

#[derive(Clone)]
pub struct Rehearsal {
    spawn: Spawn,
    script: Option<String>,
    speed: f64,
    height: f64,
    soft: bool,
    wet: bool,
}

impl Rehearsal {
    pub fn new(Staging { speed, height, script }: Staging, file: &EffectFile, spawn: Spawn) -> Self {
        let (soft, wet, trails) = (file.footprints.is_some(), file.foam.is_some(), !file.ribbons.is_empty());
        let flies = (trails || !file.beams.is_empty()) && file.decals.iter().all(|decal| decal.life == 0.0);
        let usual_speed = if trails { 6.0 } else { 1.5 * f64::from(soft || wet) };
        Self {
            spawn,
            script,
            speed: speed.unwrap_or(usual_speed),
            height: height.unwrap_or(1.2 * f64::from(flies)),
            soft,
            wet,
        }
    }

    /// The same at another height.
    pub fn at_height(&self, height: f64) -> Self {
        Self { height, ..self.clone() }
    }

    /// Whether it has to be told where it is in each frame.
    pub fn moves(&self) -> bool {
        self.speed > 0.0
    }

    /// Where it is at a frame.
    pub fn pose(&self, frame: u32) -> Move {
        let angle = f64::from(frame) / TICKS_PER_SECOND * self.speed / CIRCLE_METRES;
        let radius = CIRCLE_METRES * f64::from(self.moves());
        let beach = if self.soft || self.wet { BEACH_SLOPE * radius * angle.cos() } else { 0.0 };
        let position = DVec3::new(radius * angle.cos(), beach + self.height, -radius * angle.sin());
        Move { rotation: Some(Quat::from_rotation_y(angle as f32).into()), ..Move::to(self.spawn.id, position) }
    }

    /// The events that start it at a frame. Prints and foam get a beach in daylight, with water towards −X.
    pub fn start(&self, frame: u32) -> Vec<Event> {
        let Move { position, rotation, id, .. } = self.pose(frame);
        let mut events = vec![Spawn { position, rotation, ..self.spawn.clone() }.into()];
        if self.soft || self.wet {
            let shape = Some(terrain::Shape::HeightMap(HeightMap {
                columns: 2,
                spacing: 120.0,
                heights: [-60.0, 60.0].map(|x| (x * BEACH_SLOPE) as f32).repeat(2),
            }));
            let (corner, sea) = (DVec3::new(-60.0, 0.0, -60.0), DVec3::NEG_X * 10.0);
            let beach = Terrain {
                id: 1,
                position: Some(corner.into()),
                shape,
                colors: vec![0.5, 0.44, 0.33],
                soft: true,
                hidden: false,
            };
            let water = Water { id: 2, position: Some(sea.into()), length: 48.0, width: 48.0, ..Water::default() };
            events.extend([
                Ground::at(None).into(),
                beach.into(),
                water.into(),
                TimeOfDay { fraction: 0.7, day_seconds: 0.0 }.into(),
            ]);
        }
        events.extend(self.script.clone().map(|script| Play { id, script }.into()));
        events
    }
}
