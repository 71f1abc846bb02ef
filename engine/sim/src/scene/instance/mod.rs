//! One playing effect or bare owner, as events and scripts leave it.

mod clip_span;
mod extras;
mod link;
mod model;
mod ramp;
mod script_queue;
mod sky_object;

use std::sync::Arc;

use emberline_codec::{Audience, Palette, Pose, SortOffset};
use emberline_effects::Effect;
use emberline_proto::{Tick, limits, v1};
use glam::{DQuat, DVec3, Vec3, Vec4};

pub(super) use self::clip_span::ClipSpan;
pub(crate) use self::extras::{BatchGeometry, Body, Extras, Footfall, Socket, Target};
pub(crate) use self::link::{InstanceIndex, Link};
pub(crate) use self::model::{AnimatedModel, SkyFinish};
pub(super) use self::ramp::Ramp;
pub(crate) use self::script_queue::QueueError;
pub(crate) use self::sky_object::SkyObject;
use crate::input::Sender;
use crate::input::checks::ParameterSetting;
use crate::math::{RigidTransform, euler, sin_cos};

/// The index of the built-in `opacity` in an instance's parameters.
pub(crate) const OPACITY: usize = 0;
/// The index of the built-in `density` in an instance's parameters.
pub(crate) const DENSITY: usize = 1;

/// How near to its end an instance is. It only ever goes forward, so the variants compare in that order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Life {
    Playing,
    /// A newer instance took its id. Whatever is endless stops, since no event could stop it any more.
    Replaced,
    /// It makes nothing new, and what it has made runs out.
    Stopped,
    /// All that it draws goes in the next tick.
    Killed,
    /// Nothing is left of it, and a spawn may take its index.
    Ended,
}

/// How the root of a chain of owners moves.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RootMotion {
    pub(crate) position: DVec3,
    /// The velocity that the game gave the root; zero if it gave none.
    pub(crate) velocity: DVec3,
}

/// How an instance shows, once all that it takes from its owners is included.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct EffectiveState {
    /// The product of its own opacity and its owners'.
    pub(crate) opacity: f32,
    /// Its tint and its colour parameters. What a script has created has its owner's tint.
    pub(crate) palette: Palette,
    /// Whether it, or an owner, is hidden or has no place.
    pub(crate) is_hidden: bool,
    /// Whether the root of its chain has a place, and each part along the chain exists.
    pub(crate) is_placed: bool,
    /// Its own body, or else its nearest owner's.
    pub(crate) body: Option<Body>,
    /// Where that body puts it in the drawing order.
    pub(crate) standing: SortOffset,
}

/// What has happened to an instance since the last tick.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Changes {
    /// Whether its pose, its parts or how it shows may differ.
    pub(crate) pose: bool,
    /// Whether an event gave its position, so that its velocity does not move it in this tick.
    pub(crate) placed: bool,
    /// Whether it jumped, so that nothing is drawn or born along the way.
    pub(crate) teleported: bool,
}

/// An effect that is playing, or an owner that others can be attached to.
#[derive(Debug)]
pub(crate) struct Instance {
    pub(crate) effect: Arc<Effect>,
    /// The game server that spawned it, or that spawned the owner whose script made it.
    pub(crate) sender: Sender,
    /// The sender's id for it; 0 if it is anonymous.
    pub(crate) id: u64,
    /// The id that its sources carry: its own, or else its owner's.
    pub(crate) owner_id: u64,
    /// A number that rises with each instance that the stage admits, and is never used again.
    pub(crate) serial: u64,
    /// The first tick that shows it.
    pub(crate) born: Tick,
    pub(crate) seed: u64,
    /// Whether a game gave its seed, or that of the owner whose script made it, so that it must be played exactly.
    pub(crate) has_given_seed: bool,
    /// The key that a viewer's host may have played it under; 0 for none.
    pub(crate) key: u64,
    /// A bit for each root emitter whose births a play of a variant has taken over.
    pub(crate) cached_parts: u64,
    /// Its position in the world. While it is attached, its link gives this.
    pub(crate) position: DVec3,
    /// Its rotation in the world. While it is attached, its link gives this.
    pub(crate) rotation: DQuat,
    /// The velocity that moves it between the game's moves, in metres a second.
    pub(crate) velocity: DVec3,
    /// The motion of its topmost owner, or else its own.
    pub(crate) root_motion: RootMotion,
    pub(crate) scale: f32,
    pub(crate) layer: u32,
    pub(crate) priority: i32,
    /// How far off it can be seen, in metres: its effect's range or, if it has only a model, that model's.
    pub(crate) range: f32,
    /// The flags of the sky object that it is, or was started on.
    pub(crate) sky_flags: Option<u32>,
    /// The value of each of its effect's parameters, the built-in ones first.
    pub(crate) parameters: Vec<f32>,
    /// The tint and the colour parameters that events have given it.
    pub(crate) palette: Palette,
    /// The alpha of its tint, which multiplies its opacity.
    pub(crate) tint_alpha: f32,
    /// What events have given its texts to say.
    pub(crate) text: Option<Box<str>>,
    pub(crate) life: Life,
    /// Whether it is an owner in its own right, which lasts until it is stopped and outlives an owner of its own.
    pub(crate) is_lasting: bool,
    /// Whether an event or a hook has hidden it. Drawables read [`Instance::effective`] instead.
    pub(crate) is_hidden: bool,
    /// Whether it has a position of its own, which it needs while it is attached to nothing.
    pub(crate) is_placed: bool,
    /// Whether some watcher is in range. This is always true unless the stage sleeps out of view.
    pub(crate) is_in_view: bool,
    pub(crate) effective: EffectiveState,
    /// What it is attached to, if anything.
    pub(crate) link: Option<Box<Link>>,
    /// What most instances never need. It is made on first use, by [`Instance::extras_mut`].
    pub(crate) extras: Option<Box<Extras>>,
    /// How many of its emitters and other drawables have not finished.
    pub(crate) drawable_count: usize,
    pub(crate) changes: Changes,
    /// Whether anything may have changed it since the latest tick ended.
    pub(super) is_touched: bool,
    /// The latest tick that it was touched for.
    pub(super) last_touched: Tick,
}

impl Instance {
    /// Makes an anonymous instance at rest at the world's origin.
    pub(crate) fn new(effect: Arc<Effect>, sender: &Sender) -> Self {
        let file = effect.file();
        Self {
            sender: sender.clone(),
            id: 0,
            owner_id: 0,
            serial: 0,
            born: Tick::default(),
            seed: 0,
            has_given_seed: false,
            key: 0,
            cached_parts: 0,
            position: DVec3::ZERO,
            rotation: DQuat::IDENTITY,
            velocity: DVec3::ZERO,
            root_motion: RootMotion::default(),
            scale: 1.0,
            layer: 0,
            priority: 0,
            range: file.range,
            sky_flags: None,
            parameters: file.all_parameters().map(|(_, parameter)| parameter.default).collect(),
            palette: Palette::default(),
            tint_alpha: 1.0,
            text: None,
            life: Life::Playing,
            is_lasting: file.owner.is_some() || file.model.is_some(),
            is_hidden: false,
            is_placed: true,
            is_in_view: true,
            effective: EffectiveState::default(),
            link: None,
            extras: None,
            drawable_count: 0,
            changes: Changes { pose: true, placed: true, teleported: false },
            is_touched: false,
            last_touched: Tick::default(),
            effect,
        }
    }

    pub(crate) fn extras_mut(&mut self) -> &mut Extras {
        self.extras.get_or_insert_default()
    }

    pub(crate) fn set_tint(&mut self, tint: Vec4) {
        self.palette.set_tint(tint.truncate());
        self.tint_alpha = tint.w;
        self.changes.pose = true;
    }

    pub(crate) fn set_parameter(&mut self, setting: ParameterSetting) {
        // Opacity and colours travel with the pose, and opacity passes down to what is attached.
        match setting {
            ParameterSetting::Number { index, value } => {
                self.parameters[index] = value;
                self.changes.pose |= index == OPACITY;
            }
            ParameterSetting::Color { slot, color } => {
                self.palette.set_parameter(slot, color);
                self.changes.pose = true;
            }
        }
    }

    /// Returns the pose of one of its sources, which shows as the instance does.
    pub(crate) fn source_pose(&self, anchor: DVec3, rotation: DQuat) -> Pose {
        let EffectiveState { opacity, standing, palette, .. } = self.effective;
        Pose::new(anchor, rotation, opacity, standing).with_palette(palette)
    }

    /// Returns the instances that are attached to this one, oldest attachment first.
    pub(crate) fn children(&self) -> &[InstanceIndex] {
        self.extras.as_ref().map_or(&[], |extras| &extras.children)
    }

    /// Returns what events have aimed this instance's beams at.
    pub(crate) fn targets(&self) -> &[Target] {
        self.extras.as_ref().map_or(&[], |extras| &extras.targets)
    }

    /// Returns the footfalls that events have given for this tick.
    pub(crate) fn footfalls(&self) -> &[Footfall] {
        self.extras.as_ref().map_or(&[], |extras| &extras.footfalls)
    }

    pub(crate) fn model(&self) -> Option<&AnimatedModel> {
        self.extras.as_ref()?.model.as_deref()
    }

    pub(crate) fn model_mut(&mut self) -> Option<&mut AnimatedModel> {
        self.extras.as_mut()?.model.as_deref_mut()
    }

    /// Returns the geometry that a `batch` event has given for this tick.
    pub(crate) fn new_batch(&self) -> Option<&BatchGeometry> {
        self.extras.as_ref()?.new_batch.as_ref()
    }

    /// Returns its own body or its nearest owner's, or else a person's.
    pub(crate) fn body(&self) -> Body {
        self.effective.body.unwrap_or_else(|| Body::of_person(self.serial))
    }

    /// Whether it has a place. Unlike what is effective, this counts the events that have come since the latest tick.
    pub(crate) fn has_place(&self) -> bool {
        if self.link.is_some() { self.effective.is_placed } else { self.is_placed }
    }

    /// Returns the slot that its owner's script created it in; `None` if no script created it.
    pub(crate) fn script_slot(&self) -> Option<u32> {
        self.link.as_ref()?.slot
    }

    /// Takes a point from the instance's own space to the world.
    pub(crate) fn to_world(&self, local: DVec3) -> DVec3 {
        self.position + self.rotation * local * f64::from(self.scale)
    }

    /// Takes an offset that the instance's effect file gives to the world.
    pub(crate) fn offset_to_world(&self, offset: [f32; 3]) -> DVec3 {
        self.to_world(Vec3::from(offset).as_dvec3())
    }

    /// Returns where a part is within the instance's own space. The empty name is its root.
    ///
    /// A part that an event gave wins over a node of its model, and that over a part of its effect.
    pub(crate) fn part(&self, name: &str) -> Option<RigidTransform> {
        if name.is_empty() {
            return Some(RigidTransform::IDENTITY);
        }
        if let Some(given) = self.extras.as_ref().and_then(|extras| extras.parts.get(name)) {
            return Some(*given);
        }
        if let Some(node) = self.model().and_then(|model| model.node_transform(name)) {
            return Some(node);
        }
        let authored = self.effect.file().owner.as_ref()?.parts.get(name)?;
        let position = Vec3::from(authored.position).as_dvec3();
        Some(RigidTransform { position, rotation: euler(authored.rotation.map(f32::from)) })
    }

    /// Returns the names of all its parts.
    pub(crate) fn part_names(&self) -> impl Iterator<Item = &str> {
        let authored = self.effect.file().owner.iter().flat_map(|owner| owner.parts.keys());
        let given = self.extras.iter().flat_map(|extras| extras.parts.keys());
        let nodes = self.model().into_iter().flat_map(|model| &model.file.model.nodes).map(|node| &node.name);
        authored.chain(given).chain(nodes).map(String::as_str)
    }

    /// Whether every view of a layer sees this instance too, so that what is in that layer may show where it is.
    pub(crate) fn is_seen_from_layer(&self, layer: u32) -> bool {
        self.layer == 0 || self.layer == layer
    }

    /// Returns who may see the instance's sources.
    pub(crate) fn audience(&self) -> Audience {
        Audience {
            layer: self.layer,
            range: self.range,
            always_in_view: self.effect.file().always_in_view || self.sky_flags.is_some(),
            sky: self.sky_flags,
            priority: self.priority,
        }
    }

    /// Moves the instance by its velocity, unless an event has given its position for this tick.
    pub(super) fn apply_velocity(&mut self, seconds: f64) {
        if !self.changes.placed && self.velocity != DVec3::ZERO {
            self.position = clamp_to_world(self.position + self.velocity * seconds);
            self.changes.pose = true;
        }
    }

    /// Rotates the instance by the spin that a hook has given it.
    pub(super) fn apply_spin(&mut self, seconds: f64) {
        let spin = self.extras_mut().spin;
        if spin == DVec3::ZERO {
            return;
        }
        let half_angle = spin.length() * seconds / 2.0;
        let (sin, cos) = sin_cos(half_angle as f32);
        let step = DQuat::from_vec4((spin.normalize() * f64::from(sin)).extend(cos.into()));
        let rotation = match &mut self.link {
            Some(link) => &mut link.offset.rotation,
            None => &mut self.rotation,
        };
        *rotation = (*rotation * step).normalize();
        self.changes.pose = true;
    }

    /// Whether some watcher has the instance in view. With no list of watchers, it is.
    pub(super) fn is_seen_by(&self, watchers: Option<&v1::Watchers>) -> bool {
        let audience = self.audience();
        let sees = |watcher| self.effective.is_placed && audience.includes(watcher, self.position);
        audience.always_in_view || watchers.is_none_or(|list| list.watchers.iter().any(sees))
    }

    /// Notes that the instance has come into view, or gone out of it.
    pub(super) fn set_in_view(&mut self, is_in_view: bool) {
        // Its emitters may have been frozen while it moved, so they jump to where it is.
        self.changes.pose |= is_in_view;
        self.changes.teleported |= is_in_view;
        self.is_in_view = is_in_view;
    }

    /// Makes an instance that is at rest where this one is, and whose sources would have the same headers.
    pub(crate) fn stand_in(&self) -> Self {
        Self {
            owner_id: self.owner_id,
            key: self.key,
            position: self.position,
            rotation: self.rotation,
            scale: self.scale,
            layer: self.layer,
            priority: self.priority,
            range: self.range,
            sky_flags: self.sky_flags,
            effective: EffectiveState { is_hidden: false, ..self.effective },
            changes: Changes::default(),
            ..Self::new(self.effect.clone(), &self.sender)
        }
    }

    /// Forgets what held only for the tick that has run.
    pub(super) fn end_tick(&mut self, tick: Tick) {
        self.is_touched = false;
        self.last_touched = tick;
        self.changes = Changes::default();
        if let Some(extras) = &mut self.extras {
            extras.footfalls.clear();
            extras.new_batch = None;
        }
    }
}

/// Returns the nearest position that the stream can carry.
pub(super) fn clamp_to_world(position: DVec3) -> DVec3 {
    let edge = DVec3::splat(limits::WORLD_METRES_MAX);
    position.clamp(-edge, edge)
}
