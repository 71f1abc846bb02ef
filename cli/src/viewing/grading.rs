//! The flags of the post chain.

use emberline_viewer::PostPass;

#[derive(clap::Args)]
pub struct Grading {
    /// The share of light that spreads as glow, from 0 to 1
    #[arg(long, value_name = "N", default_value_t = PostPass::BLOOM_INTENSITY, value_parser = super::looking::level)]
    bloom: f32,
    /// Multiply light, and roll highlights off
    #[arg(long, value_name = "N", default_value = "1", value_parser = exposure)]
    exposure: f32,
}

fn exposure(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|factor| (1.0 / 64.0..=64.0).contains(factor)).ok_or("write a number from 0.016 to 64")
}

impl Grading {
    pub fn chain(&self) -> Vec<PostPass> {
        PostPass::chain(self.bloom, self.exposure)
    }
}
