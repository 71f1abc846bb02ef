//! The flags that say how a picture is drawn and saved.

use std::path::PathBuf;

use emberline_viewer::Probes;

use super::post::PostFlags;
use crate::parsing::number_within;
use crate::viewing::screenshot;

/// The longest side of a texture that wgpu allows by default.
const SIDE_PIXELS_MAX: u32 = 8192;

#[derive(Clone, Copy, clap::ValueEnum)]
enum ParticlePath {
    /// Keep segments on the GPU, and expand them there
    Gpu,
    /// Expand particles on the CPU, and upload the vertices
    Lane,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Probe {
    /// Draw every fragment of an effect solid magenta
    Flat,
    /// Let every effect pass the depth test
    NoDepth,
    /// Print the last frame's draws in order
    Trace,
    /// Print the last frame's vertices in the world; this takes the lane path
    DepthDump,
    /// Print each family's live and drawn sources, and why the rest are hidden
    Census,
}

#[derive(clap::Args)]
pub struct PictureFlags {
    /// Save the last picture as a PNG file
    #[arg(long, value_name = "FILE", value_parser = screenshot::parse_path)]
    pub screenshot: Option<PathBuf>,
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = parse_size)]
    pub size: [u32; 2],
    #[command(flatten)]
    pub post: PostFlags,
    /// Start with the sound off; M turns it on
    #[arg(long)]
    pub mute: bool,
    /// Where particles become quads
    #[arg(long, default_value = "gpu")]
    path: ParticlePath,
    /// Look for a missing effect; what is printed is JSON
    #[arg(long = "probe", value_name = "PROBE,…", value_delimiter = ',')]
    probes: Vec<Probe>,
}

impl PictureFlags {
    /// The path that particles take. Only the lane path has vertices on the CPU for `depth-dump` to print.
    pub fn particle_path(&self) -> emberline_viewer::Path {
        match self.path {
            ParticlePath::Gpu if !self.probes().depth_dump => emberline_viewer::Path::Gpu,
            _ => emberline_viewer::Path::Lane,
        }
    }

    pub fn probes(&self) -> Probes {
        Probes {
            flat: self.probes.contains(&Probe::Flat),
            no_depth: self.probes.contains(&Probe::NoDepth),
            trace: self.probes.contains(&Probe::Trace),
            depth_dump: self.probes.contains(&Probe::DepthDump),
            census: self.probes.contains(&Probe::Census),
        }
    }
}

/// A picture's width over its height.
pub fn aspect_of([width, height]: [u32; 2]) -> f32 {
    width as f32 / height as f32
}

/// Reads a width and a height, as `1280x720`.
pub fn parse_size(text: &str) -> Result<[u32; 2], String> {
    if let Some((width, height)) = text.split_once(['x', 'X', '×'])
        && let Some(width) = number_within(width, 1..=SIDE_PIXELS_MAX)
        && let Some(height) = number_within(height, 1..=SIDE_PIXELS_MAX)
    {
        return Ok([width, height]);
    }
    Err(format!("write a width and a height from 1 to {SIDE_PIXELS_MAX}, as 1280x720"))
}
