//! Chain beams: crawling lines from an origin through its targets. They travel as their spines.
//!
//! # How it works
//! A *hop* joins two neighbouring ends, and is drawn as one or more *strands*. A strand's points stray at random from
//! the straight line, and each tick moves them a quarter of the way to new random places:
//!
//! ```text
//! origin ──╱╲─╱╲── target 1 ──╲╱╲── target 2
//!          hop 0              hop 1, which shows `stagger` seconds later
//! ```
//!
//! A row is a point's position, and then 1 if a strand starts there.

use emberline_effects::format::{self, EffectFile};
use emberline_proto::v1::{self, vertices::Form};
use glam::DVec3;

use super::drawable::{Drawable, Family, Progress};
use crate::drawables::context::DrawContext;
use crate::drawables::paint::{Style, Tint, largest_size};
use crate::drawables::retained::{DrawState, KeptRows, RetainedSource, RowStaging};
use crate::math::Random;
use crate::particles::TOLERANCE_DEFAULT;
use crate::scene::{Instance, Instances, Life};

pub(super) const FAMILY: Family =
    Family { count: |file| file.beams.len(), create: |file, index, seed| Box::new(Beam::new(file, index, seed)) };

const STYLE: Style = Style::additive("beam");
/// Tick lengths do not add up exactly to the round times that artists write.
const SLACK_SECONDS: f64 = 1e-6;
/// The least and the most straight pieces in one strand of a hop.
const PIECES_MIN: usize = 2;
const PIECES_MAX: usize = 256;
/// The share of the way to its new random place that a point moves in a tick.
const CRAWL_SHARE: f64 = 0.25;

#[derive(Debug)]
struct Beam {
    /// The beam's index in its effect's file.
    index: usize,
    random: Random,
    tint: Tint,
    retained: Option<RetainedSource>,
    /// For each hop, the points of its strands, one strand after another; none while it does not show.
    hop_points: Vec<Vec<DVec3>>,
    is_shown: bool,
}

/// The straight line between two neighbouring ends.
#[derive(Clone, Copy)]
struct Hop {
    index: usize,
    from: DVec3,
    to: DVec3,
}

impl Beam {
    fn new(file: &EffectFile, index: usize, seed: u64) -> Self {
        Self {
            index,
            random: Random::new(seed),
            tint: Tint::new(&file.beams[index].draw, file, seed),
            retained: None,
            hop_points: Vec::new(),
            is_shown: false,
        }
    }

    fn new_source(&self, instance: &Instance, context: &mut DrawContext<'_>) -> RetainedSource {
        let effect = &instance.effect;
        let beam = &effect.file().beams[self.index];
        let look = context.looks.of_effect(effect, &format!("beam/{}", self.index), || {
            let vertices = v1::Vertices {
                form: Form::Beam.into(),
                step: effect.file().tolerance.unwrap_or(TOLERANCE_DEFAULT).into(),
                face_camera: beam.face_camera,
                half_width: beam.half_width,
                scroll_period: beam.period,
                ..Default::default()
            };
            let radius = beam.half_width * largest_size(&beam.draw);
            v1::Look { radius, ..STYLE.look(&beam.draw, effect, beam.texture(), vertices) }
        });
        context.new_world_source(look, instance)
    }

    /// Pushes the hops that show at an age in seconds. Returns the mean of their middles, if there are any.
    fn push_hops(
        &mut self,
        ends: &[Option<DVec3>],
        age: f64,
        instance: &Instance,
        rows: &mut RowStaging,
    ) -> Option<DVec3> {
        let beam = &instance.effect.file().beams[self.index];
        self.hop_points.resize(ends.len() - 1, Vec::new());
        let mut sum_of_middles = DVec3::ZERO;
        let mut shown_count = 0_u32;
        for index in 0..ends.len() - 1 {
            let hop_age = age + SLACK_SECONDS - index as f64 * f64::from(beam.stagger);
            let is_alive = hop_age >= 0.0 && (beam.persistent || hop_age < f64::from(beam.life));
            match (ends[index], ends[index + 1]) {
                (Some(from), Some(to)) if self.is_shown && is_alive => {
                    self.crawl(Hop { index, from, to }, beam, instance.scale, rows);
                    sum_of_middles += from.midpoint(to);
                    shown_count += 1;
                }
                _ => self.hop_points[index].clear(),
            }
        }
        (shown_count > 0).then(|| sum_of_middles / f64::from(shown_count))
    }

    /// Moves a hop's points towards new random places about its straight line, and pushes them.
    fn crawl(&mut self, hop: Hop, beam: &format::Beam, scale: f32, rows: &mut RowStaging) {
        let Hop { from, to, .. } = hop;
        let length = from.distance(to);
        let pieces = ((length / f64::from(beam.segment * scale) + 2.0) as usize).clamp(PIECES_MIN, PIECES_MAX);
        let points = &mut self.hop_points[hop.index];
        let point_count = (pieces + 1) * beam.strands as usize;
        // With another number of points the old ones mean nothing, so the new ones jump to their places.
        let is_fresh = points.len() != point_count;
        points.resize(point_count, from);

        for strand in points.chunks_exact_mut(pieces + 1) {
            for (nth, point) in strand.iter_mut().enumerate() {
                let straight = from + (to - from) * (nth as f64 / pieces as f64);
                if nth == 0 || nth == pieces {
                    *point = straight;
                } else {
                    let goal = straight + random_in_cube(&mut self.random) * (length * f64::from(beam.noise));
                    *point = if is_fresh { goal } else { *point * (1.0 - CRAWL_SHARE) + goal * CRAWL_SHARE };
                }
                let starts_strand = nth == 0;
                rows.push([point.x, point.y, point.z, f64::from(starts_strand)]);
            }
        }
    }
}

/// Draws a point whose parts are each from −1 to 1.
fn random_in_cube(random: &mut Random) -> DVec3 {
    let x = random.signed();
    let y = random.signed();
    let z = random.signed();
    DVec3::new(x.into(), y.into(), z.into())
}

/// Returns the origin and each target, of which any may be missing. Targets that events gave win over the file's.
fn ends_of(beam: &format::Beam, instance: &Instance, instances: &Instances) -> Vec<Option<DVec3>> {
    let mut ends = vec![Some(instance.offset_to_world(beam.position))];
    match instance.targets() {
        [] => ends.extend(beam.targets.iter().map(|&offset| Some(instance.offset_to_world(offset)))),
        targets => ends.extend(targets.iter().map(|target| instances.target_position(instance, target))),
    }
    ends
}

impl Drawable for Beam {
    fn tick(&mut self, instance: &Instance, context: &mut DrawContext<'_>) -> Progress {
        let beam = &instance.effect.file().beams[self.index];
        if let Some(retained) = &mut self.retained {
            retained.begin_tick();
        }
        let mut retained = self.retained.take().unwrap_or_else(|| self.new_source(instance, context));
        let age = retained.age_seconds(context.rate);
        let ends = ends_of(beam, instance, context.instances);
        let life_seconds = (ends.len() - 1) as f64 * f64::from(beam.life);
        let is_over =
            if beam.persistent { instance.life != Life::Playing } else { age + SLACK_SECONDS >= life_seconds };
        if is_over || instance.life >= Life::Stopped {
            return Progress::Ended;
        }

        self.is_shown = !instance.effective.is_hidden;
        let anchor = self.push_hops(&ends, age, instance, context.rows).unwrap_or(instance.position);
        let state = DrawState {
            life_subticks: if beam.persistent { 0 } else { context.subticks(life_seconds) },
            ..self.tint.draw_state(instance, anchor)
        };
        retained.commit(context.rows, state, KeptRows::None);
        self.retained = Some(retained);
        Progress::Running
    }

    fn source(&self) -> Option<&RetainedSource> {
        self.retained.as_ref()
    }

    fn is_shown(&self) -> bool {
        self.is_shown
    }
}
