//! The flags that place a camera.

use emberline_proto::limits;
use emberline_viewer::{Focus, Orbit};

use crate::parsing::{number_within, three_numbers_within};

// The defaults that the flags' help gives.
const DISTANCE_METRES: f64 = 10.0;
const PITCH_DEGREES: f32 = 12.6;

#[derive(Clone, Copy, clap::Args)]
pub struct OrbitFlags {
    /// Start the camera on this point, instead of finding the action
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = parse_point)]
    look_at: Option<[f64; 3]>,
    /// The camera's distance from what it looks at, in metres [default with a given target: 10]
    #[arg(long, value_name = "N", value_parser = parse_distance)]
    distance: Option<f64>,
    /// The camera's angle about what it looks at; at 0 it looks along -Z [default with a given target: 0]
    #[arg(long, value_name = "DEGREES", allow_hyphen_values = true, value_parser = parse_degrees_as_radians)]
    yaw: Option<f32>,
    /// How far the camera looks down [default with a given target: 12.6]
    #[arg(long, value_name = "DEGREES", allow_hyphen_values = true, value_parser = parse_degrees_as_radians)]
    pitch: Option<f32>,
}

impl OrbitFlags {
    /// Whether they give the point to look at.
    pub fn has_target(&self) -> bool {
        self.look_at.is_some()
    }

    /// The camera that they place about their point, or about the origin if they give none.
    pub fn about_target(&self) -> Orbit {
        Orbit {
            target: self.look_at.unwrap_or_default().into(),
            distance: self.distance.unwrap_or(DISTANCE_METRES),
            yaw: self.yaw.unwrap_or(0.0),
            pitch: self.pitch.unwrap_or(PITCH_DEGREES.to_radians()),
            ..Orbit::default()
        }
    }

    /// A camera that takes in a box from their angles and distance. What they leave out is as in `usual`, or is fitted.
    pub fn about_box(&self, focus: Option<&Focus>, usual: Orbit, aspect: f32) -> Orbit {
        let turned = Orbit { yaw: self.yaw.unwrap_or(usual.yaw), pitch: self.pitch.unwrap_or(usual.pitch), ..usual };
        let fitted = focus.map_or(turned, |focus| turned.fitted(focus, aspect));
        Orbit { distance: self.distance.unwrap_or(fitted.distance), ..fitted }
    }
}

fn parse_degrees_as_radians(text: &str) -> Result<f32, &'static str> {
    number_within(text, -360.0..=360.0).map(f32::to_radians).ok_or("write a number from -360 to 360")
}

fn parse_point(text: &str) -> Result<[f64; 3], &'static str> {
    three_numbers_within(text, limits::WORLD_METRES_MAX).ok_or("write three numbers, as 0,1,-5")
}

pub(super) fn parse_distance(text: &str) -> Result<f64, &'static str> {
    number_within(text, 0.1..=100_000.0).ok_or("write a number from 0.1 to 100000")
}
