//! The passes that a user can put in the post chain.

/// One pass of the post chain. Each reads linear light.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum PostPass {
    /// Spreads a share of all light, with no threshold, so the total stays the same.
    Bloom {
        /// The share of light that is spread, from 0 to 1.
        intensity: f32,
        /// The spacing of the bloom's filter, from 0 to 8 texels.
        radius: f32,
    },
    /// Darkens the corners.
    Vignette {
        /// How dark the corners get, from 0 to 1, which makes them black.
        strength: f32,
    },
    /// Multiplies light, and rolls highlights off so that nothing new clips. It belongs last.
    ToneMap {
        /// What light is multiplied by, from 1/64 to 64. An exposure of 1 changes nothing.
        exposure: f32,
    },
}

impl PostPass {
    /// Bloom with its usual settings.
    pub const BLOOM: Self = Self::Bloom { intensity: Self::BLOOM_INTENSITY, radius: 1.0 };
    /// The usual share of light that bloom spreads.
    pub const BLOOM_INTENSITY: f32 = 0.08;

    /// Bloom of this intensity and then this exposure, without whichever would change nothing.
    pub fn chain(intensity: f32, exposure: f32) -> Vec<Self> {
        let mut passes = Vec::new();
        if intensity > 0.0 {
            passes.push(Self::Bloom { intensity, radius: 1.0 });
        }
        if exposure != 1.0 {
            passes.push(Self::ToneMap { exposure });
        }
        passes
    }
}
