//! One animated emitter, compiled: how each of its particles' frames follows from the last.

use emberline_codec::SUBTICKS;
use emberline_effects::Effect;
use emberline_effects::format::{self, Bond, Emitter, Fade, Inheritance, Space};
use emberline_proto::TickRate;
use glam::{Mat3, Vec3};

use super::channel::{Channel, Channels, Draws, Reading, Tint, sloped};
use super::fields::{FIELDS_MAX, Field, Subject};
use super::frame::{Frame, stretched};
use super::layout::{Layout, Outlining};
use crate::math::{Random, about, derive_seed, sin_cos};
use crate::particles::{BirthRule, Newborn};
use crate::program::{Coding, ScaleClass, TOLERANCE_DEFAULT, track_step};
use crate::tracks::Gauge;

/// No particle lasts longer, lingering included.
const SECONDS_MAX: f32 = 4200.0;
/// The channels of a particle that never ends are taken to have reached their extremes this long after its life.
const SETTLING_SECONDS: f32 = 20.0;

/// What a node takes from above.
#[derive(Clone, Copy)]
pub(crate) struct Lineage<'a> {
    pub(crate) parent: Option<&'a Animation>,
    pub(crate) space: Space,
    pub(crate) class: ScaleClass,
    pub(crate) rate: TickRate,
}

#[derive(Debug)]
pub(crate) struct Animation {
    pub(super) channels: Channels,
    position: [Channel; 3],
    velocity: [Channel; 3],
    /// Speed and heading, and whether that turns it.
    travel: Option<(Channel, Channel, bool)>,
    orbit: Option<[Channel; 2]>,
    rotation: [Channel; 3],
    turn: Option<([[f32; 2]; 3], Channel)>,
    scale: [Channel; 3],
    size: Channel,
    color: Tint,
    fades: [Option<Fade>; 2],
    fields: Vec<Field>,
    pub(super) space: Space,
    pub(super) aligned: bool,
    pub(super) inherit: Inheritance,
    pub(super) ends_with_parent: bool,
    pub(super) ends_with_children: bool,
    /// Only a stop ends its particles.
    pub(super) is_endless: bool,
    linger_subticks: u32,
    pub(super) subtick_seconds: f32,
    pub(super) outlining: Outlining,
    /// `None` if it is not drawn.
    pub(super) layout: Option<Layout>,
    /// How far its positions may be from their pool's origin.
    pub(crate) reach: f32,
    /// What is known of every particle at every age: no axis is longer; it does not change; it is never turned.
    pub(super) longest_axis: f32,
    pub(super) is_still: bool,
    pub(super) is_unturned: bool,
    /// Red, green, blue and alpha, where they are the same for all.
    pub(super) fixed_color: [Option<f32>; 4],
}

/// What a particle keeps from its birth.
#[derive(Debug)]
pub(super) struct Nature {
    draws: Box<[Draws]>,
    /// In subticks: what its channels ease over, and when it goes.
    life: u32,
    pub(super) end: u32,
    place: Vec3,
    velocity: Vec3,
    facing: Mat3,
    axis: Vec3,
    strengths: [f32; FIELDS_MAX],
    /// Its parent's frame then.
    at_birth: Frame,
    from_world: Mat3,
}

/// What each frame leaves for the next.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Drift {
    /// What velocities and fields have added, in the parent's frame and in the root's.
    inner: Vec3,
    outer: Vec3,
    velocities: [Vec3; FIELDS_MAX],
    /// The last frame's place by its channels alone, and its position.
    before: Option<[Vec3; 2]>,
}

impl Animation {
    pub(crate) fn new(
        effect: &Effect,
        emitter: &Emitter,
        path: &str,
        birth: &BirthRule,
        lineage: Lineage<'_>,
    ) -> (Self, Option<Coding>) {
        let (own, mut channels) = (emitter.animate.as_deref().cloned().unwrap_or_default(), Channels::default());
        let (inherit, parent, subticks) = (own.inherit, lineage.parent, (lineage.rate.per_second() * SUBTICKS) as f32);
        let [position, velocity, scale] = [(&own.position, 0.0), (&own.velocity, 0.0), (&own.scale, 1.0)]
            .map(|(axes, neutral)| channels.add_axes(axes, neutral));
        let (rotation, size, color) =
            (channels.add_axes(&own.rotation, 0.0), channels.add(&own.size, 1.0), channels.add_tint(&own.color, false));
        let travel = own
            .travel
            .as_ref()
            .map(|travel| (channels.add(&travel.speed, 0.0), channels.add(&travel.heading, 0.0), travel.turns));
        let orbit = own.orbit.as_ref().map(|orbit| [channels.add(&orbit.radius, 0.0), channels.add(&orbit.angle, 0.0)]);
        let turn = own.turn.as_ref().map(|turn| (turn.axis.map(format::Range::ends), channels.add(&turn.angle, 0.0)));
        let outlining = Outlining::new(&emitter.draw, &own, &mut channels);

        let above = |bond: Bond| parent.filter(|_| bond != Bond::Never);
        let seconds = birth.life_bounds()[1] as f32 / subticks + own.linger.min(SETTLING_SECONDS);
        let own_axis =
            scale.iter().map(|&axis| channels.reach(axis, seconds)).fold(0.0, f32::max) * channels.reach(size, seconds);
        let launched = emitter.birth.speed.bounds(effect.file()) != [0.0; 2] || emitter.birth.velocity != [0.0; 3];
        let moves = launched || travel.is_some() || velocity != [Channel::Fixed(0.0); 3] || !own.fields.is_empty();
        let fades = own.fade_in.or(own.fade_out).is_some();
        let turned = rotation != [Channel::Fixed(0.0); 3]
            || turn.is_some()
            || own.aligned
            || travel.is_some_and(|travel| travel.2);

        let mut fixed_color = color.fixed();
        fixed_color[3].take_if(|_| fades);
        let step = track_step(effect.file().tolerance.unwrap_or(TOLERANCE_DEFAULT), lineage.space, lineage.class);
        let mut animation = Self {
            is_still: !(channels.is_timed() || moves || fades || own.cells.is_some())
                && parent.is_none_or(|parent| parent.is_still),
            is_unturned: !turned
                && emitter.rotation == [format::Angle(0.0); 3]
                && above(inherit.rotation).is_none_or(|parent| parent.is_unturned),
            // Shear can lay a child's axis along the diagonal of its parent's.
            longest_axis: own_axis
                * above(inherit.scale).map_or(1.0, |parent| {
                    parent.longest_axis * if inherit.scale == inherit.rotation { 1.0 } else { 1.733 }
                }),
            fixed_color: if above(inherit.color).is_some() { [None; 4] } else { fixed_color },
            channels,
            position,
            velocity,
            travel,
            orbit,
            rotation,
            turn,
            scale,
            size,
            color,
            fades: [own.fade_in, own.fade_out],
            fields: own.fields.iter().map(Field::new).collect(),
            space: lineage.space,
            aligned: own.aligned,
            inherit,
            ends_with_parent: own.ends_with_parent,
            ends_with_children: own.ends_with_children,
            is_endless: own.linger.is_infinite(),
            linger_subticks: (own.linger.min(SECONDS_MAX) * subticks).ceil() as u32,
            subtick_seconds: 1.0 / subticks,
            outlining,
            layout: None,
            reach: step * Gauge::STEPS_MAX,
        };
        let lives = birth.life_bounds().map(|life| animation.end_of(life));
        let coded = emitter
            .draw
            .is_visible()
            .then(|| Layout::new(effect, emitter, path, &animation, (lives, seconds), lineage));
        let (layout, coding) = coded.unzip();
        animation.layout = layout;
        (animation, coding)
    }

    fn end_of(&self, life: u32) -> u32 {
        (life + self.linger_subticks).clamp(1, (SECONDS_MAX / self.subtick_seconds) as u32)
    }

    /// `seeds` are the particle's and its emitter's.
    pub(super) fn nature(
        &self,
        newborn: &Newborn,
        facing: Mat3,
        seeds: [u64; 2],
        at_birth: Frame,
        from_world: Mat3,
    ) -> Nature {
        let random = &mut Random::new(derive_seed(seeds[0], u64::MAX - 1));
        Nature {
            draws: self.channels.draw(seeds[0], seeds[1]),
            life: newborn.life.max(1),
            end: self.end_of(newborn.life),
            place: newborn.body.position.into(),
            velocity: newborn.body.velocity.into(),
            facing,
            axis: self
                .turn
                .map_or(Vec3::Y, |(axis, _)| Vec3::from(axis.map(|range| random.between(range))).normalize_or(Vec3::Y)),
            strengths: std::array::from_fn(|at| self.fields.get(at).map_or(0.0, |field| field.draw_strength(random))),
            at_birth,
            from_world,
        }
    }

    pub(super) fn reading<'a>(&'a self, nature: &'a Nature, age_subticks: u32) -> Reading<'a> {
        let (age, fraction) = (age_subticks as f32 * self.subtick_seconds, age_subticks as f32 / nature.life as f32);
        Reading { channels: &self.channels, draws: &nature.draws, age, fraction }
    }

    /// A particle's frame at an age, within its parent's of the same tick. Ages must come in turn, from 0.
    pub(super) fn frame(&self, nature: &Nature, drift: &mut Drift, age_subticks: u32, parent: &Frame) -> Frame {
        let (reading, seconds) = (self.reading(nature, age_subticks), SUBTICKS as f32 * self.subtick_seconds);
        let (base, vector) = (parent.inherited(&nature.at_birth, &self.inherit), |axes: [Channel; 3]| {
            Vec3::from(axes.map(|axis| axis.at(reading)))
        });
        let polar = |length: Channel, angle: f32| {
            let (sin, cos) = sin_cos(angle);
            Vec3::new(cos, sin, 0.0) * length.at(reading)
        };
        let (mut own, mut velocity, mut angles) = (vector(self.position), vector(self.velocity), vector(self.rotation));
        own += self.orbit.map_or(Vec3::ZERO, |[radius, angle]| polar(radius, angle.at(reading)));
        if let Some((speed, heading, turns)) = self.travel {
            let heading = heading.at(reading);
            (velocity, angles.z) = (velocity + polar(speed, heading), angles.z + if turns { heading } else { 0.0 });
        }
        let place = nature.place + nature.facing * own;
        let [last_place, last_position] = drift.before.unwrap_or([place, base.position + base.axes * place]);
        let velocity = nature.velocity + nature.facing * velocity;
        if drift.before.is_some() {
            drift.inner += velocity * seconds;
        }
        if !self.fields.is_empty() {
            self.apply_fields(
                nature,
                drift,
                [place + drift.inner, last_position],
                velocity + (place - last_place) / seconds,
                seconds,
            );
        }
        let mut axes = about(1, angles.y) * about(0, angles.x) * about(2, angles.z);
        if let Some((_, angle)) = self.turn {
            let (sin, cos) = sin_cos(angle.at(reading));
            let turned =
                |v: Vec3| v * cos + nature.axis.cross(v) * sin + nature.axis * (nature.axis.dot(v) * (1.0 - cos));
            axes *= Mat3::from_cols(turned(Vec3::X), turned(Vec3::Y), turned(Vec3::Z));
        }
        let axes = base.axes * stretched(nature.facing * axes, vector(self.scale) * self.size.at(reading));
        let position = base.position + base.axes * (place + drift.inner) + drift.outer;
        drift.before = Some([place, position]);
        let color = self.color.at(reading) * base.color;
        Frame {
            color: color.with_w(color.w * self.fade(nature, reading.age)),
            axes,
            position,
            step: position - last_position,
        }
    }

    /// `positions` are in the parent's frame and in the root's.
    fn apply_fields(&self, nature: &Nature, drift: &mut Drift, positions: [Vec3; 2], own_velocity: Vec3, seconds: f32) {
        let inner = self.fields.iter().zip(drift.velocities).filter(|(field, _)| !field.is_outer());
        let whole_velocity = inner.fold(own_velocity, |sum, (_, velocity)| sum + velocity);
        for ((field, velocity), strength) in self.fields.iter().zip(&mut drift.velocities).zip(nature.strengths) {
            let (position, from_world) = (positions[usize::from(field.is_outer())], nature.from_world);
            *velocity += field.kick(Subject {
                position,
                own_velocity: *velocity,
                whole_velocity,
                from_world,
                strength,
                seconds,
            });
            *if field.is_outer() { &mut drift.outer } else { &mut drift.inner } += *velocity * seconds;
        }
    }

    fn fade(&self, nature: &Nature, age: f32) -> f32 {
        let along = |Fade { seconds, slopes, .. }, since: f32| {
            sloped(slopes, (since / f32::max(seconds, 1e-6)).clamp(0.0, 1.0))
        };
        let past_life = age - nature.life as f32 * self.subtick_seconds;
        let rising = self.fades[0].filter(|fade| fade.seconds > 0.0).map_or(1.0, |fade| along(fade, age));
        let falling =
            self.fades[1].map_or(0.0, |fade| along(fade, past_life + if fade.after_life { 0.0 } else { fade.seconds }));
        (rising * (1.0 - falling)).clamp(0.0, 1.0)
    }
}
