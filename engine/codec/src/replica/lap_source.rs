//! One source of a variant, in one lap of one play: where it is in the world, and which of its particles show.

use std::sync::Arc;

use emberline_proto::Tick;
use emberline_proto::v1::keyframe::Space;
use glam::{DQuat, DVec3};

use super::listed::Listed;
use super::strand_reader::StrandReader;
use crate::error::{DecodeError, require};
use crate::source::{BlockTargets, Header, Launch, Play, Played, Pose, Source, SourceId, SpawnKey, Stride};
use crate::variant::{SourceEntry, Variant};

/// A source's id is its emitter's serial, its node, and last this many bits that tell a node's sources apart.
const NODE_SHIFT: u32 = 12;

/// A play's id has the serial of its instance's first emitter above this many bits.
const SERIAL_SHIFT: u32 = 2 * NODE_SHIFT;

/// Played sources take the upper half of a node's ids, and live ones the lower.
const PLAYED_IDS: u64 = 1 << (NODE_SHIFT - 1);

/// The play that a source belongs to, as it is now.
#[derive(Clone, Copy)]
pub(super) struct PlayState<'a> {
    pub(super) source: &'a Source,
    pub(super) play: &'a Play,
    pub(super) variant: &'a Arc<Variant>,
}

/// Where in its variant a source begins.
pub(super) struct Beginning {
    /// The source's number in the variant.
    pub(super) number: usize,
    pub(super) entry: Arc<SourceEntry>,
    /// The tick before the source's first page.
    pub(super) tick: Tick,
}

/// What takes a source's emitter from the instance's own frame to the world.
#[derive(Clone, Debug)]
struct Placer {
    entry: Arc<SourceEntry>,
    /// The play's scale over the variant's.
    growth: f64,
    /// The play's pose when the source began.
    first_pose: Pose,
}

impl Placer {
    fn to_world(&self, pose: &Pose, offset: DVec3) -> DVec3 {
        pose.anchor() + pose.rotation() * offset * self.growth
    }

    /// The emitter's pose, given the play's.
    fn emitter_pose(&self, pose: &Pose) -> Pose {
        let shows_rotation = !self.entry.message.ignores_rotation;
        let rotation = if shows_rotation { pose.rotation() * self.entry.rotation } else { DQuat::IDENTITY };
        Pose::new(self.to_world(pose, self.entry.anchor), rotation, pose.opacity(), pose.standing())
            .with_palette(pose.palette())
    }

    /// The launch of a birth `back` of the way through a stride; `None` if it is as the source began.
    fn launch(&self, Stride { start, end }: &Stride, back: f32) -> Option<Launch> {
        let is_unmoved = start.is_placed_as(&self.first_pose) && end.is_placed_as(&self.first_pose);
        if is_unmoved || self.entry.space == Space::Local {
            return None;
        }
        let rotation = end.rotation().lerp(start.rotation(), back.into());
        let mut offset = DVec3::ZERO;
        if self.entry.space == Space::Unspecified {
            // The emitter goes straight from tick to tick, and turns about itself on the way.
            let SourceEntry { anchor, origin, .. } = *self.entry;
            let emitter = self.to_world(end, anchor).lerp(self.to_world(start, anchor), back.into());
            offset = emitter + rotation * (origin - anchor) * self.growth - self.to_world(&self.first_pose, origin);
        }
        Some(Launch { offset: offset.as_vec3(), axes: rotation.as_quat() })
    }
}

/// One source that a viewer has made of a play.
#[derive(Clone, Debug)]
pub(super) struct LapSource {
    pub(super) listed: Listed,
    pub(super) play_id: SourceId,
    /// The play's age at the first tick of the source's lap.
    pub(super) lap_start: u64,
    reader: StrandReader,
    placer: Placer,
    /// The play's poses that the source's own were worked out from.
    followed_poses: Option<[Pose; 2]>,
}

impl LapSource {
    pub(super) fn new(state: PlayState<'_>, lap: u64, beginning: Beginning) -> Result<Self, DecodeError> {
        let Beginning { number, entry, tick } = beginning;
        let play_header = state.source.header();
        let variant_scale = state.variant.page(0).map_or(1.0, |page| page.scale);
        let growth = f64::from(play_header.scale) / f64::from(variant_scale);
        require((1e-6..=1e6).contains(&growth), "a scale far from its variant's")?;

        let first_pose = *state.source.pose();
        let placer = Placer { entry: entry.clone(), growth, first_pose };
        let header = Header {
            id: source_id(play_header.id, &entry, lap),
            look: entry.look.clone(),
            origin: placer.to_world(&first_pose, entry.origin),
            space: entry.space,
            size_scale: if entry.message.keeps_size { 1.0 } else { play_header.scale },
            spawn_key: SpawnKey { part: entry.message.part, ..play_header.spawn_key },
            ..play_header.clone()
        };
        let played = Played::new(state.variant.clone(), number, first_pose.rotation().as_quat());
        Ok(Self {
            listed: Listed::entering(Source::new_played(header, played, tick), None),
            play_id: play_header.id,
            lap_start: lap * state.play.lap_ticks().unwrap_or(0),
            reader: StrandReader::new(state.variant.clone(), number, entry),
            placer,
            followed_poses: None,
        })
    }

    /// The number of the source's root emitter in its effect's file.
    pub(super) fn part(&self) -> u32 {
        self.reader.entry.message.part
    }

    /// Decodes the source up to the play's `age`, or as far as its pages have come, and puts it where the play is.
    ///
    /// `age_at_tick` is the play's age at the replica's tick, which moments count from.
    pub(super) fn follow(
        &mut self,
        state: PlayState<'_>,
        age: u64,
        age_at_tick: f64,
        targets: &mut BlockTargets,
        room_bytes: usize,
    ) -> Result<(), DecodeError> {
        let gate = state.play.gate();
        let first_tick = self.listed.source().tick();
        while self.next_age() <= age {
            let birth_age = self.next_age();
            let has_read =
                self.reader.read_tick(self.listed.source_mut(), targets, room_bytes, |source, slot, note| {
                    let Some(played) = source.played_mut() else { return };
                    played.set_hidden(slot, !gate.contains(&birth_age.saturating_sub(note.lineage_ticks.into())));
                    let stride = state.play.stride_at(birth_age, state.source.pose());
                    played.set_launch(slot, self.placer.launch(&stride, note.back));
                })?;
            if !has_read {
                break;
            }
            self.listed.note_written(targets);
        }

        let lead_ticks = (self.next_age() as f64 - 1.0 - age_at_tick) as f32;
        let source = self.listed.source_mut();
        if let Some(played) = source.played_mut() {
            played.lead_ticks = lead_ticks;
        }
        let has_advanced = source.tick() != first_tick;
        if has_advanced {
            source.count_hidden();
        }
        let poses = state.source.poses();
        if self.followed_poses != Some(poses) || (has_advanced && state.source.is_moving()) {
            self.followed_poses = Some(poses);
            source.set_poses(poses.map(|pose| self.placer.emitter_pose(&pose)));
        }
        Ok(())
    }

    /// The play's age at the next tick that is to be decoded.
    fn next_age(&self) -> u64 {
        self.lap_start + self.listed.source().tick().0
    }
}

/// The id of a played source. It has the place in the drawing order that a live source of its node would.
fn source_id(play_id: SourceId, entry: &SourceEntry, lap: u64) -> SourceId {
    /// Laps take this many of the bits. The rest tell apart the sources of a node whose particles are far apart.
    const LAP_BITS: u32 = 7;
    const NUMBER_BITS: u32 = NODE_SHIFT - 1 - LAP_BITS;

    // Where newer particles draw first, so must the newer lap.
    let is_newest_first = entry.look.material().order() == emberline_proto::v1::material::Order::NewestFirst;
    let lap_rank = if is_newest_first { !lap } else { lap } % (1 << LAP_BITS);
    let node = u64::from(entry.message.node);
    let within_node = PLAYED_IDS | lap_rank << NUMBER_BITS | (node % (1 << NUMBER_BITS));

    let first_emitter = play_id.0 >> SERIAL_SHIFT << SERIAL_SHIFT;
    SourceId(first_emitter.wrapping_add(node >> NUMBER_BITS << NODE_SHIFT) | within_node)
}
