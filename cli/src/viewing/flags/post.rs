//! The flags of the post chain.

use emberline_viewer::PostPass;

use crate::parsing::number_within;

/// Exposure may change the light by six stops either way.
const EXPOSURE_MAX: f32 = 64.0;

#[derive(clap::Args)]
pub struct PostFlags {
    /// The share of light that spreads as glow, from 0 to 1
    #[arg(long, value_name = "N", default_value_t = PostPass::BLOOM_INTENSITY, value_parser = parse_level)]
    bloom: f32,
    /// Multiply light by this, and roll highlights off
    #[arg(long, value_name = "N", default_value = "1", value_parser = parse_exposure)]
    exposure: f32,
}

impl PostFlags {
    /// The passes that the flags ask for.
    pub fn chain(&self) -> Vec<PostPass> {
        PostPass::chain(self.bloom, self.exposure)
    }
}

pub(super) fn parse_level(text: &str) -> Result<f32, &'static str> {
    number_within(text, 0.0..=1.0).ok_or("write a number from 0 to 1")
}

fn parse_exposure(text: &str) -> Result<f32, &'static str> {
    number_within(text, 1.0 / EXPOSURE_MAX..=EXPOSURE_MAX).ok_or("write a number from 0.016 to 64")
}
