//! `emberline inspect`

use std::collections::BTreeSet;
use std::io::{self, Write};

use anyhow::Result;
use emberline_codec::{Moment, Sample, Source};
use serde::Serialize;

use crate::effects::{Chosen, FRAME_MAX};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    effect: Chosen,
    /// The frames to print, at 60 a second; frame 0 is the first that shows the effect
    #[arg(long, required = true, value_delimiter = ',', value_parser = clap::value_parser!(u32).range(..=FRAME_MAX))]
    frames: Vec<u32>,
    /// Play it this many times, with seeds from 0
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    seeds: u32,
    /// Print each root emitter's clock, rate, gate and live count instead
    #[arg(long)]
    emitters: bool,
}

#[derive(Serialize)]
struct Line<'a> {
    seed: u32,
    frame: u32,
    node: &'a str,
    position: [f32; 3],
    /// Half-extents or, for an animated emitter, the lengths of the particle's axes.
    scale: [f32; 3],
    color: [f32; 4],
}

pub fn run(arguments: Arguments) -> Result<()> {
    let (solo, frames) = (arguments.effect.load()?, BTreeSet::from_iter(arguments.frames));
    let prefix = format!("{}/", solo.spawn.effect);
    let mut out = io::BufWriter::new(io::stdout().lock());
    for seed in 0..arguments.seeds {
        let mut stream = solo.start(seed.into())?;
        for &frame in &frames {
            while stream.stage.tick().0 <= frame.into() {
                stream.step()?;
            }
            for emitter in stream.stage.dump_emitters().filter(|_| arguments.emitters) {
                let mut line = serde_json::to_value(emitter)?;
                (line["seed"], line["frame"]) = (seed.into(), frame.into());
                writeln!(out, "{line}")?;
            }
            for source in stream.replica().sources().filter(|_| !arguments.emitters) {
                let node = source.look().name.strip_prefix(&prefix).unwrap_or(&source.look().name);
                let line = Line { seed, frame, node, position: [0.0; 3], scale: [0.0; 3], color: [0.0; 4] };
                print_source(&mut out, source, Moment::on_tick(stream.stage.rate()), &line)?;
            }
        }
    }
    Ok(out.flush()?)
}

/// Prints a source's particles, oldest first.
fn print_source(out: &mut impl Write, source: &Source, moment: Moment, line: &Line<'_>) -> io::Result<()> {
    let placement = source.placement(moment.ticks);
    let look = source.look();
    let unit = if look.unit > 0.0 { look.unit } else { 1.0 };
    let sample = |slot| {
        let (sample, contour) = source.outlined_sample(slot, moment)?;
        let shade = look.outline.as_ref().zip(contour).map(|(outline, contour)| contour.mean_shade(outline));
        let color = shade.map_or(sample.color, |shade| sample.color * shade);
        Some(Sample { scale: sample.scale / unit, color, ..sample })
    };
    let mut samples: Vec<_> = source.live_slots().filter_map(sample).collect();
    samples.sort_by_key(|sample| sample.index.wrapping_sub(source.next_index()));
    for sample in samples {
        let (position, color) =
            (placement.world(sample.position).as_vec3(), sample.color.with_w(sample.color.w * placement.opacity));
        serde_json::to_writer(
            &mut *out,
            &Line { position: position.into(), scale: sample.scale.into(), color: color.into(), ..*line },
        )?;
        out.write_all(b"\n")?;
    }
    Ok(())
}
