//! The flags that say how large other tools' units are.

use emberline_effects::Units;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

/// The scale of other tools' files. The fields have the names of the daemon's settings that they give.
#[derive(Clone, Copy, clap::Args, Serialize)]
pub struct ScaleFlags {
    /// The size of a 3D tool's unit in metres [default: 1]
    #[arg(long, value_name = "N", value_parser = parse_ratio)]
    metres_per_unit: Option<f64>,
    /// The scale of libGDX, Cocos and Starling files; give 1 for those in world units [default: 100]
    #[arg(long, value_name = "N", value_parser = parse_ratio)]
    pixels_per_metre: Option<f64>,
}

impl ScaleFlags {
    /// The units that the flags give, with the default for any that they leave out.
    pub fn units(self) -> Units {
        let default = Units::default();
        Units {
            metres_per_unit: self.metres_per_unit.unwrap_or(default.metres_per_unit),
            pixels_per_metre: self.pixels_per_metre.unwrap_or(default.pixels_per_metre),
        }
    }
}

fn check_ratio(ratio: Option<f64>) -> Result<f64, &'static str> {
    ratio.filter(|ratio| (1e-4..=1e4).contains(ratio)).ok_or("write a number from 0.0001 to 10000")
}

fn parse_ratio(text: &str) -> Result<f64, &'static str> {
    check_ratio(text.parse().ok())
}

/// Reads either ratio from a daemon's settings, by the same rule as the flags.
pub fn deserialize_ratio<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    let ratio = f64::deserialize(deserializer)?;
    check_ratio(Some(ratio)).map_err(D::Error::custom)
}
