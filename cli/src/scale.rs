//! The flags that say how large other tools' units are.

use emberline_effects::Units;

#[derive(Clone, Copy, clap::Args, serde::Serialize)]
pub struct Scale {
    /// The size of Effekseer's unit [default: 1]
    #[arg(long, value_name = "N", value_parser = ratio)]
    metres_per_unit: Option<f64>,
    /// The scale of libGDX, Cocos and Starling files; 1 for those in world units [default: 100]
    #[arg(long, value_name = "N", value_parser = ratio)]
    pixels_per_metre: Option<f64>,
}

impl Scale {
    pub fn units(self) -> Units {
        self.over(Units::default())
    }

    /// `base` gives what the flags leave out.
    pub fn over(self, base: Units) -> Units {
        Units {
            metres_per_unit: self.metres_per_unit.unwrap_or(base.metres_per_unit),
            pixels_per_metre: self.pixels_per_metre.unwrap_or(base.pixels_per_metre),
        }
    }
}

fn checked(ratio: f64) -> Result<f64, &'static str> {
    (1e-4..=1e4).contains(&ratio).then_some(ratio).ok_or("write a number from 0.0001 to 10000")
}

fn ratio(text: &str) -> Result<f64, &'static str> {
    checked(text.parse().unwrap_or(f64::NAN))
}

/// Reads either number from the settings.
pub fn deserialize_ratio<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    checked(serde::Deserialize::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}
