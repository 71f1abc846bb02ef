//! Chain beams: crawling lines from an origin through its targets. They travel as their spines.

use emberline_codec::SUBTICKS;
use emberline_effects::format::{self, EffectFile};
use emberline_proto::v1::{self, vertices::Form};
use glam::{DVec3, Vec3};

use super::paint::{Style, Tint};
use super::{DrawContext, Drawable, Keep, Retained, Stance};
use crate::math::Random;
use crate::particles::TOLERANCE_DEFAULT;
use crate::scene::{Instance, Life};

const STYLE: Style = Style::of("beam");
/// Tick lengths do not add up exactly to the round times that artists write.
const SLACK_SECONDS: f64 = 1e-6;

#[derive(Debug)]
pub(super) struct Beam {
    index: usize,
    random: Random,
    tint: Tint,
    drawing: Option<Retained>,
    /// For each hop, the points of its strands, one strand after another; none while it does not show.
    hops: Vec<Vec<DVec3>>,
    shown: bool,
}

impl Beam {
    pub(super) fn new(file: &EffectFile, index: usize, seed: u64) -> Self {
        let tint = Tint::new(&file.beams[index].draw, file, seed);
        Self { index, random: Random::new(seed), tint, drawing: None, hops: Vec::new(), shown: false }
    }

    fn begin(&self, instance: &Instance, context: &mut DrawContext<'_>) -> Retained {
        let effect = &instance.effect;
        let file = instance.effect.file();
        let beam = &file.beams[self.index];
        let look = context.look_of(effect, &format!("{}/beam/{}", effect.name(), self.index), || {
            let step = file.tolerance.unwrap_or(TOLERANCE_DEFAULT).into();
            let face_camera = beam.face_camera;
            let half_width = beam.half_width;
            let scroll_period = beam.period;
            let vertices = v1::Vertices {
                form: Form::Beam.into(),
                step,
                face_camera,
                half_width,
                scroll_period,
                ..Default::default()
            };
            let radius = half_width * beam.draw.size.bounds()[1];
            v1::Look { radius, ..STYLE.look(&beam.draw, effect, beam.texture(), vertices) }
        });
        context.begin_source(look, instance.position, instance.audience(), Some(instance))
    }

    /// Moves a hop's points a quarter of the way to new random places about the straight line, and pushes them.
    fn crawl(
        &mut self,
        hop: usize,
        beam: &format::Beam,
        [from, to]: [DVec3; 2],
        scale: f32,
        context: &mut DrawContext<'_>,
    ) {
        let length = from.distance(to);
        let pieces = ((length / f64::from(beam.segment * scale) + 2.0) as usize).clamp(2, 256);
        let points = &mut self.hops[hop];
        let count = (pieces + 1) * beam.strands as usize;
        let fresh = points.len() != count;
        points.resize(count, from);
        for (point, nth) in points.iter_mut().zip((0..=pieces).cycle()) {
            let straight = from + (to - from) * (nth as f64 / pieces as f64);
            *point = if nth == 0 || nth == pieces {
                straight
            } else {
                let stray = DVec3::from([(); 3].map(|()| f64::from(self.random.signed())));
                let target = straight + stray * (length * f64::from(beam.noise));
                if fresh { target } else { *point * 0.75 + target * 0.25 }
            };
            context.canvas.push([point.x, point.y, point.z, f64::from(nth == 0)]);
        }
    }
}

/// The origin and each target, of which any may be missing.
fn endpoints(beam: &format::Beam, instance: &Instance, context: &DrawContext<'_>) -> Vec<Option<DVec3>> {
    let own = |offset: &[f32; 3]| Some(instance.to_world(Vec3::from(*offset).as_dvec3()));
    let mut ends = vec![own(&beam.position)];
    match instance.targets() {
        [] => ends.extend(beam.targets.iter().map(own)),
        targets => ends.extend(targets.iter().map(|target| context.instances.resolve(instance, target))),
    }
    ends
}

impl Drawable for Beam {
    fn is_authored(&self) -> bool {
        true
    }

    fn tick(&mut self, instance: &Instance, context: &mut DrawContext<'_>) -> bool {
        let beam = &instance.effect.file().beams[self.index];
        self.drawing.iter_mut().for_each(Retained::begin_tick);
        let mut drawing = self.drawing.take().unwrap_or_else(|| self.begin(instance, context));
        let time = drawing.source.age_subticks(0.0) / f64::from(SUBTICKS) * context.rate.tick_seconds();
        let ends = endpoints(beam, instance, context);
        let life = f64::from(beam.life);
        let whole_life = (ends.len() - 1) as f64 * life;
        let over = if beam.persistent { instance.life != Life::Playing } else { time + SLACK_SECONDS >= whole_life };
        if over || instance.life >= Life::Stopped {
            return false;
        }
        self.hops.resize(ends.len() - 1, Vec::new());
        self.shown = !instance.shown.hidden;
        let mut middles = DVec3::ZERO;
        let mut showing = 0.0;
        for (hop, pair) in ends.windows(2).enumerate() {
            let since = time + SLACK_SECONDS - hop as f64 * f64::from(beam.stagger);
            match pair[0].zip(pair[1]).filter(|_| self.shown && since >= 0.0 && (beam.persistent || since < life)) {
                Some((from, to)) => {
                    self.crawl(hop, beam, [from, to], instance.scale, context);
                    middles += from.midpoint(to);
                    showing += 1.0;
                }
                None => self.hops[hop].clear(),
            }
        }
        let anchor = if showing > 0.0 { middles / showing } else { instance.position };
        let life = if beam.persistent { 0 } else { context.subticks(whole_life) };
        drawing.commit(
            context.canvas,
            Stance { tint: self.tint.at(time, instance), life, ..Stance::of(instance, anchor) },
            Keep::Nothing,
        );
        self.drawing = Some(drawing);
        true
    }

    fn source(&self) -> Option<(&Retained, bool)> {
        self.drawing.as_ref().zip(Some(self.shown))
    }
}
