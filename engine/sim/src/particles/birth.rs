//! What a particle starts as.

use emberline_codec::SUBTICKS;
use emberline_effects::Effect;
use emberline_effects::format::{Emitter, Inherit, Shape};
use emberline_proto::TickRate;
use glam::{Mat3, Vec3};

use super::places::{self, Surface};
use super::{Body, Surroundings, shape};
use crate::math::{Random, derive_seed};
use crate::program::{Drivers, Number};

/// Ground snapping looks this far down.
const SNAP_METRES: f64 = 18.288;

/// A number that a particle keeps for life, and that only drawing reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trait {
    Size,
    Angle,
    Spin,
    TumbleX,
    TumbleY,
    Red,
    Green,
    Blue,
    Alpha,
    Cell,
    TwinklePhase,
}

pub(crate) const TRAITS: usize = Trait::TwinklePhase as usize + 1;

/// Where and when a birth happens, in the frame and units of its pool.
#[derive(Clone, Copy)]
pub(crate) struct BirthPlace<'a> {
    /// The emitter, or the parent particle.
    pub(crate) position: Vec3,
    /// Turns the emitter's axes into the frame's.
    pub(crate) axes: Mat3,
    /// Of the emitter, or of the parent particle.
    pub(crate) velocity: Vec3,
    /// The emitter's sampled movement.
    pub(crate) movement: Vec3,
    /// The parent particle's.
    pub(crate) tint: Vec3,
    pub(crate) around: Surroundings<'a>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Newborn {
    pub(crate) body: Body<f32>,
    /// In subticks.
    pub(crate) life: u32,
    pub(crate) traits: [f32; TRAITS],
    /// What its children inherit.
    pub(crate) tint: Vec3,
}

#[derive(Debug)]
pub(crate) struct BirthRule {
    shape: Shape,
    surface: Surface,
    speed: Number,
    speed_variation: f32,
    velocity: Vec3,
    pivot: f32,
    inherit_velocity: Option<Inherit>,
    inherit_movement: Option<Inherit>,
    ground_snap: bool,
    scale_size: bool,
    life: Number,
    shared_life: Option<f32>,
    /// What a closed form may add to the life, or take from it.
    life_spread: f32,
    subticks_per_second: f32,
    size: Number,
    angle: Number,
    spin: Number,
    tumble: Number,
    shade: Number,
    alpha: Number,
    cell: Number,
    tints: Vec<Vec3>,
    inherit_tint: bool,
    twinkles: bool,
}

impl BirthRule {
    pub(crate) fn new(emitter: &Emitter, effect: &Effect, rate: TickRate) -> Self {
        let (birth, file) = (&emitter.birth, effect.file());
        Self {
            shape: emitter.shape.clone(),
            surface: effect.surface(emitter).map(|mesh| Surface::of(&mesh.model)).unwrap_or_default(),
            speed: Number::new(&birth.speed, file),
            speed_variation: birth.speed_variation,
            velocity: birth.velocity.into(),
            pivot: birth.pivot,
            inherit_velocity: birth.inherit_velocity,
            inherit_movement: birth.inherit_movement,
            ground_snap: birth.ground_snap,
            scale_size: emitter.draw.scale_size,
            life: Number::new(&birth.life, file),
            shared_life: birth.shared_life,
            life_spread: emitter.closed_form.map_or(0.0, |form| form.life_spread),
            subticks_per_second: (rate.per_second() * SUBTICKS) as f32,
            size: Number::new(&birth.size, file),
            angle: Number::new(&birth.angle, file),
            spin: Number::new(&birth.spin, file),
            tumble: Number::new(&birth.tumble, file),
            shade: Number::new(&birth.shade, file),
            alpha: Number::new(&birth.alpha, file),
            cell: Number::new(&birth.cell, file),
            tints: birth.tints.iter().map(|tint| tint.0.into()).collect(),
            inherit_tint: birth.inherit_tint,
            twinkles: emitter.draw.twinkle.is_some(),
        }
    }

    #[inline(always)]
    fn subticks(&self, seconds: f32) -> u32 {
        (seconds * self.subticks_per_second + 0.5) as u32
    }

    /// The shortest and longest life, in subticks.
    pub(crate) fn life_bounds(&self) -> [u32; 2] {
        let [shortest, longest] = self.life.bounds().map(|seconds| self.subticks(seconds));
        // A spread is cut to whole subticks, so one more covers its rounding.
        let spread = if self.life_spread > 0.0 { self.subticks(self.life_spread) + 1 } else { 0 };
        [shortest.saturating_sub(spread), longest + spread]
    }

    /// Whether red, green and blue can differ.
    pub(crate) fn is_tinted(&self) -> bool {
        self.inherit_tint || !self.tints.is_empty()
    }

    /// The least and the most that a trait can be.
    pub(crate) fn bounds(&self, which: Trait) -> [f32; 2] {
        let reversible = |[low, high]: [f32; 2]| [low, if low < 0.0 { high.max(-low) } else { high }];
        match which {
            Trait::Size => self.size.bounds(),
            Trait::Angle => self.angle.bounds(),
            Trait::Spin => reversible(self.spin.bounds()),
            Trait::TumbleX | Trait::TumbleY => reversible(self.tumble.bounds()),
            Trait::Red | Trait::Green | Trait::Blue => {
                let tints = self.tints.iter().map(|tint| tint[which as usize - Trait::Red as usize]);
                let darkest = if self.inherit_tint { 0.0 } else { tints.clone().reduce(f32::min).unwrap_or(1.0) };
                [self.shade.bounds()[0] * darkest, self.shade.bounds()[1] * tints.reduce(f32::max).unwrap_or(1.0)]
            }
            Trait::Alpha => self.alpha.bounds(),
            Trait::Cell => self.cell.bounds().map(f32::floor),
            Trait::TwinklePhase => [0.0, if self.twinkles { 127.0 } else { 0.0 }],
        }
    }

    /// The way that the shape faces at the place of that same birth.
    pub(crate) fn facing(&self, seed: u64, index: u32) -> Mat3 {
        let random = &mut Random::new(seed);
        places::sample(&self.shape, &self.surface, index, random).map_or_else(
            || places::about_y(shape::sample(&self.shape, &self.surface, index, random).1),
            |place| place.axes,
        )
    }

    /// An emitter's birth number `index`, as it is at its own moment.
    #[inline(always)]
    pub(crate) fn bear(&self, seed: u64, index: u32, place: &BirthPlace<'_>, drivers: Drivers<'_>) -> Newborn {
        let random = &mut Random::new(seed);
        let (offset, mut direction) = shape::sample(&self.shape, &self.surface, index, random);
        if self.pivot != 0.0 {
            direction = (offset - Vec3::Y * self.pivot).normalize_or_zero();
        }
        let speed = self.speed.draw(drivers, random) * random.varied(self.speed_variation);
        let mut velocity = place.axes * (direction * speed + self.velocity);
        for (inherit, inherited) in [(self.inherit_velocity, place.velocity), (self.inherit_movement, place.movement)] {
            if let Some(Inherit { scale, variation }) = inherit {
                velocity += inherited * (scale * random.varied(variation));
            }
        }
        let life = self.subticks(self.life.draw(drivers, random));
        let mut tint = if self.inherit_tint { place.tint } else { Vec3::ONE };
        if !self.tints.is_empty() {
            tint *= self.tints[((random.unit() * self.tints.len() as f32) as usize).min(self.tints.len() - 1)];
        }
        let traits = self.traits(tint, drivers, random);
        let mut position = place.position + place.axes * offset;
        if self.ground_snap {
            position = self.snapped(position, traits[Trait::Size as usize], &place.around);
        }
        Newborn { body: Body { position: position.into(), velocity: velocity.into() }, life, traits, tint }
    }

    /// With `shared_life`, gives a newborn the life of all that its emitter spawns in the same span of time.
    #[inline(always)]
    pub(crate) fn share_life(&self, newborn: &mut Newborn, emitter_seed: u64, drivers: Drivers<'_>) {
        if let Some(seconds) = self.shared_life {
            let span = (drivers.time / f64::from(seconds)) as u32;
            // Birth indices take the seeds below 2³².
            let random = &mut Random::new(derive_seed(emitter_seed, (1 << 32) + u64::from(span)));
            newborn.life = self.subticks(self.life.draw(drivers, random));
        }
    }

    #[inline(never)]
    fn snapped(&self, position: Vec3, size: f32, Surroundings { scenery, site }: &Surroundings<'_>) -> Vec3 {
        let born = site.world(position);
        let lifted =
            |ground: f64| site.local(born.with_y(ground)).y + size / if self.scale_size { 1.0 } else { site.scale };
        scenery
            .ground_under(born)
            .filter(|ground| born.y - ground <= SNAP_METRES)
            .map_or(position, |ground| position.with_y(lifted(ground)))
    }

    /// In the order of [`Trait`].
    #[inline(always)]
    fn traits(&self, tint: Vec3, drivers: Drivers<'_>, random: &mut Random) -> [f32; TRAITS] {
        let color = tint * self.shade.draw(drivers, random);
        [
            self.size.draw(drivers, random),
            self.angle.draw(drivers, random),
            turning(&self.spin, drivers, random),
            turning(&self.tumble, drivers, random),
            turning(&self.tumble, drivers, random),
            color.x,
            color.y,
            color.z,
            self.alpha.draw(drivers, random),
            self.cell.draw(drivers, random) as u32 as f32,
            if self.twinkles { (random.unit() * 128.0) as u32 as f32 } else { 0.0 },
        ]
    }
}

/// A spin that can only be negative is reversed for half the particles, so that smoke churns. A range that spans zero
/// turns both ways already, and is left as it is.
#[inline(always)]
fn turning(rate: &Number, drivers: Drivers<'_>, random: &mut Random) -> f32 {
    let drawn = rate.draw(drivers, random);
    if rate.bounds()[1] <= 0.0 && drawn < 0.0 && random.unit() < 0.5 { -drawn } else { drawn }
}
