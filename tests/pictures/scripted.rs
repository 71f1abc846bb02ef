//! Sources whose looks and blocks are written by hand, so that a test can combine whatever the stream allows.

use std::sync::Arc;

use emberline_codec::{
    Audience, Birth, BitWriter, BlockHead, HORIZON_MAX, Header, Look, Moment, Pose, Published, Replica, SUBTICKS,
    Segment, Snapshot, Source, SourceId, Span, SpatialIndex, Standing, ViewEncoder, ViewFilter,
};
use emberline_lane::Lane;
use emberline_proto::v1::{self, LaneCounters, keyframe::Space};
use emberline_proto::{AssetHash, Tick, TickRate};
use emberline_viewer::{Offscreen, Path, Renderer, Scene};
use glam::{DQuat, DVec3};
use image::{Rgba, RgbaImage};

use crate::GPU;

/// The attributes of every scripted look: four from 0 to 1, a twinkle's phase, and a predicted one that counts births.
pub const DRAWS: [u32; 4] = [0, 1, 2, 3];
pub const PHASE: u32 = 4;
pub const BIRTH_INDEX: u32 = 5;

/// Segments are short, so that a few ticks see many renewals.
const SPAN_TICKS: u32 = 7;
const GROUP_SPAN_TICKS: u32 = 9;
/// Births go to this many groups in turn, and each is replaced after this many.
const OPEN_GROUPS: u32 = 3;
const GROUP_BIRTHS: u32 = 8;

/// A PNG file of four cells, no two alike, each of which changes from side to side and from top to bottom.
pub fn texture_file() -> Vec<u8> {
    let texel =
        |x: u32, y: u32| Rgba([64 + 3 * x as u8, 255 - 3 * y as u8, [250, 90][(x / 32 + y / 32) as usize % 2], 255]);
    let mut file = std::io::Cursor::new(Vec::new());
    RgbaImage::from_fn(64, 64, texel).write_to(&mut file, image::ImageFormat::Png).unwrap();
    file.into_inner()
}

/// An unlit look with a plain head and no formulas, whose particles live for 40 to 48 ticks.
pub fn bare_look() -> v1::Look {
    let mut attributes = vec![v1::Attribute { min: 0.0, step: 1.0 / 127.0, bits: 7 }; DRAWS.len()];
    attributes.push(v1::Attribute { min: 0.0, step: 1.0, bits: 7 });
    let texture = AssetHash::of(&texture_file()).to_bytes().to_vec();
    v1::Look {
        name: "scripted".into(),
        material: Some(v1::Material { texture: texture.into(), unlit: true, ..Default::default() }),
        head: Some(v1::Head::default()),
        attributes,
        predicted_steps: vec![1.0],
        life_min: 40 * SUBTICKS,
        life_bits: 7,
        age_max: 1.0,
        ..Default::default()
    }
}

/// From 0 to 127, and the same on every run.
fn draw(seeds: [u32; 3]) -> u32 {
    let mix = |hash: u32, seed: u32| (hash ^ seed).wrapping_mul(0x9e37_79b9).rotate_left(15).wrapping_mul(0x85eb_ca6b);
    seeds.into_iter().fold(1, mix) >> 25
}

/// It starts within 64 steps of 0, and wanders by up to 16.
fn wandering_segment(owner: u32, tick: Tick, track: usize) -> Segment {
    let term = |nth: u32| draw([owner, tick.0 as u32, 4 * track as u32 + nth]) as i32 - 64;
    Segment { start: term(0), delta: term(1) / 4, bow: term(2) / 16, skew: term(3) / 32 }
}

/// A source that gives birth at a steady rate.
pub struct Emitter {
    pub look: v1::Look,
    pub position: DVec3,
    pub rotation: DQuat,
    pub scale: f32,
    pub size_scale: f32,
    pub opacity: f32,
    pub births_per_tick: usize,
    /// The births stop after this many ticks.
    pub ticks: u64,
}

impl Emitter {
    /// One particle, five metres ahead of the origin.
    pub fn single(look: v1::Look) -> Self {
        Self {
            look,
            position: DVec3::NEG_Z * 5.0,
            rotation: DQuat::IDENTITY,
            scale: 1.0,
            size_scale: 1.0,
            opacity: 1.0,
            births_per_tick: 1,
            ticks: 1,
        }
    }

    /// A birth in every tick, from a source that is turned, scaled and faded.
    pub fn stream(look: v1::Look) -> Self {
        let rotation = DQuat::from_scaled_axis(DVec3::new(0.8, 0.3, -0.4));
        Self { rotation, scale: 1.25, size_scale: 0.8, opacity: 0.9, ticks: u64::MAX, ..Self::single(look) }
    }
}

struct Playing {
    emitter: Emitter,
    source: Source,
    first_tick: Tick,
    open_groups: [u32; OPEN_GROUPS as usize],
}

impl Playing {
    /// Takes the source to `tick`, and returns that tick's block.
    fn step(&mut self, tick: Tick) -> Vec<u8> {
        let mut due = Vec::new();
        if tick != self.first_tick {
            self.source.advance(&mut due);
        }
        let due_groups: Vec<_> = self.source.due_groups().collect();
        let emitter = &self.emitter;
        let births = if tick.0 - self.first_tick.0 < emitter.ticks { emitter.births_per_tick } else { 0 };
        let pose = Some(Pose::new(emitter.position, emitter.rotation, emitter.opacity, Standing::default()));
        let mut bits = BitWriter::default();
        let head = BlockHead { pose, teleport: true, horizon: HORIZON_MAX, cuts: &[], births };
        let mut block = self.source.write_block(&mut bits, head);
        for group in due_groups {
            block.renew_group(group, GROUP_SPAN_TICKS, |track| wandering_segment(!group, tick, track));
        }
        for slot in due {
            let particle = block.source().particle(slot as usize);
            let span = particle.ticks_left(particle.segment_end()).min(SPAN_TICKS);
            block.renew(slot as usize, Span::Ticks(span), |track| wandering_segment(slot, tick, track));
        }
        for _ in 0..births {
            let index = block.source().next_index();
            let group = &mut self.open_groups[(index % OPEN_GROUPS) as usize];
            if (index / OPEN_GROUPS).is_multiple_of(GROUP_BIRTHS) {
                *group = block.begin_group(GROUP_SPAN_TICKS, |track| wandering_segment(!index, tick, track));
            } else {
                block.join_group(*group);
            }
            let drawn = |nth: u32| draw([index, nth, 0]);
            let attributes = [drawn(0), drawn(1), drawn(2), drawn(3), drawn(4), index];
            let birth =
                Birth { phase: drawn(5) % SUBTICKS, life: emitter.look.life_min + drawn(6), attributes: &attributes };
            block.birth(birth, Span::Ticks(SPAN_TICKS), |track| wandering_segment(index, tick, track));
        }
        block.finish();
        bits.bytes().to_vec()
    }
}

/// Scripted sources, drawn by both paths, each from its own replica of the stream.
pub struct Script {
    tick: Tick,
    playing: Vec<Playing>,
    next_id: u64,
    encoder: ViewEncoder,
    /// The assets that looks may name.
    pub files: Vec<Vec<u8>>,
    /// The GPU path, then the lane path.
    pub paths: [(Renderer, Replica); 2],
    offscreen: Offscreen,
}

impl Script {
    /// For square pictures of this side.
    pub fn new(pixels: u32) -> Self {
        assert!(GPU.has_compute(), "{} cannot run the GPU path", GPU.name());
        let paths = [Path::Gpu, Path::Lane].map(|path| {
            let mut renderer = Renderer::new(&GPU, Offscreen::FORMAT, path);
            *renderer.lane() = Lane::default().strict();
            (renderer, Replica::default())
        });
        Self {
            tick: Tick(0),
            playing: Vec::new(),
            next_id: 1,
            encoder: ViewEncoder::whole(TickRate::default(), usize::MAX),
            files: vec![texture_file()],
            paths,
            offscreen: Offscreen::new(&GPU, [pixels; 2]).unwrap(),
        }
    }

    /// From the next tick, these are the only sources.
    pub fn play(&mut self, emitters: impl IntoIterator<Item = Emitter>) -> &mut Self {
        self.playing.clear();
        for emitter in emitters {
            let header = Header {
                id: SourceId(self.next_id),
                look: Arc::new(Look::new(emitter.look.clone()).unwrap()),
                origin: emitter.position,
                space: Space::Local,
                scale: emitter.scale,
                size_scale: emitter.size_scale,
                owner: 0,
                audience: Audience::PUBLIC,
            };
            let first_tick = self.tick.next();
            let source = Source::new(header, first_tick);
            self.playing.push(Playing { emitter, source, first_tick, open_groups: Default::default() });
            self.next_id += 1;
        }
        self
    }

    pub fn run(&mut self, ticks: usize) -> &mut Self {
        for _ in 0..ticks {
            self.tick = self.tick.next();
            let blocks: Vec<_> = self.playing.iter_mut().map(|playing| playing.step(self.tick)).collect();
            let sources = self.playing.iter().zip(blocks);
            let snapshot = Snapshot {
                tick: self.tick,
                game_time: None,
                ground: None,
                openings: Default::default(),
                environment: v1::Environment::default(),
                interiors: &[],
                cues: &[],
                sources: sources.map(|(playing, block)| Published::new(&playing.source, Some(block.into()))).collect(),
            };
            let frame = self.encoder.frame(&snapshot, &ViewFilter::everything(), &SpatialIndex::default()).unwrap();
            for (_, replica) in &mut self.paths {
                replica.apply(frame.clone()).unwrap();
            }
        }
        self
    }

    /// Each path's picture, `ticks` after the latest tick, and what it cost.
    pub fn draw(&mut self, scene: &Scene, ticks: f32) -> [(RgbaImage, LaneCounters); 2] {
        let moment = Moment { ticks, rate: TickRate::default() };
        self.paths.each_mut().map(|(renderer, replica)| {
            renderer.load_assets(replica, |hash| self.files.iter().find(|file| AssetHash::of(file) == hash)).unwrap();
            let counters = renderer.draw_replica(replica, moment, self.offscreen.target(), scene).unwrap();
            (self.offscreen.read().unwrap(), counters)
        })
    }
}
