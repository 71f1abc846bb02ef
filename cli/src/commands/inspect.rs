//! `emberline inspect`: plays an effect through the codec, and prints its decoded particles as JSON lines.

use std::collections::BTreeSet;
use std::io::{self, Write};

use anyhow::Result;
use clap::value_parser;
use emberline_codec::{Moment, Sample, Source};
use emberline_sim::Loopback;
use serde::Serialize;

use crate::effects::{FRAME_MAX, SoloEffectFlags};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    effect: SoloEffectFlags,
    /// The frames to print, at 60 a second; frame 0 is the first that shows the effect
    #[arg(long, required = true, value_delimiter = ',', value_parser = value_parser!(u32).range(..=FRAME_MAX))]
    frames: Vec<u32>,
    /// Play the effect this many times, with seeds from 0
    #[arg(long, default_value_t = 1, value_parser = value_parser!(u32).range(1..))]
    seeds: u32,
    /// Print each root emitter's clock, rate, gate and live count instead of the particles
    #[arg(long)]
    emitters: bool,
}

/// One frame of one play of the effect.
#[derive(Clone, Copy)]
struct InspectedFrame {
    seed: u32,
    frame: u32,
}

/// The line that is printed for one particle.
#[derive(Serialize)]
struct ParticleLine<'a> {
    seed: u32,
    frame: u32,
    /// The index path of the particle's emitter, as `0/2`.
    node: &'a str,
    /// The particle's position in the world.
    position: [f32; 3],
    /// The particle's half-extents or, for an animated emitter, the lengths of its axes.
    scale: [f32; 3],
    /// The particle's red, green, blue and alpha, from 0 to 1.
    color: [f32; 4],
}

pub fn run(arguments: Arguments) -> Result<()> {
    let solo = arguments.effect.load()?;
    let frames = BTreeSet::from_iter(arguments.frames);
    let mut out = io::BufWriter::new(io::stdout().lock());
    for seed in 0..arguments.seeds {
        let mut stream = solo.start(seed.into())?;
        for &frame in &frames {
            // The first step makes frame 0, at tick 1.
            while stream.stage.tick().0 <= frame.into() {
                stream.step()?;
            }
            let inspected = InspectedFrame { seed, frame };
            if arguments.emitters {
                print_emitters(&mut out, &stream, inspected)?;
            } else {
                print_particles(&mut out, &stream, &solo.spawn.effect, inspected)?;
            }
        }
    }
    Ok(out.flush()?)
}

fn print_emitters(out: &mut impl Write, stream: &Loopback, inspected: InspectedFrame) -> Result<()> {
    for emitter in stream.stage.dump_emitters() {
        let mut line = serde_json::to_value(emitter)?;
        line["seed"] = inspected.seed.into();
        line["frame"] = inspected.frame.into();
        writeln!(out, "{line}")?;
    }
    Ok(())
}

/// Its error is an `io::Error`, so that a reader that has stopped early is recognised.
fn print_particles(
    out: &mut impl Write,
    stream: &Loopback,
    effect_name: &str,
    inspected: InspectedFrame,
) -> io::Result<()> {
    let moment = Moment::on_tick(stream.stage.rate());
    let prefix = format!("{effect_name}/");
    for source in stream.replica().sources() {
        // The nodes of other effects, which a script has created, keep their effect's name.
        let name = &source.look().name;
        let node = name.strip_prefix(&prefix).unwrap_or(name);
        let placement = source.placement(moment.ticks);
        for sample in samples_oldest_first(source, moment) {
            let line = ParticleLine {
                seed: inspected.seed,
                frame: inspected.frame,
                node,
                position: placement.world(sample.position).as_vec3().into(),
                scale: sample.scale.into(),
                color: sample.color.with_w(sample.color.w * placement.opacity).into(),
            };
            serde_json::to_writer(&mut *out, &line)?;
            out.write_all(b"\n")?;
        }
    }
    Ok(())
}

fn samples_oldest_first(source: &Source, moment: Moment) -> Vec<Sample> {
    let look = source.look();
    let unit = if look.unit > 0.0 { look.unit } else { 1.0 };
    let mut samples = Vec::new();
    for slot in source.live_slots() {
        let Some((mut sample, contour)) = source.outlined_sample(slot, moment) else { continue };
        sample.scale /= unit;
        if let Some(outline) = &look.outline
            && let Some(contour) = contour
        {
            sample.color *= contour.mean_shade(outline);
        }
        samples.push(sample);
    }
    // Birth indices wrap round, so they are compared by how far each is behind the next one to be given.
    samples.sort_by_key(|sample| sample.index.wrapping_sub(source.next_index()));
    samples
}
