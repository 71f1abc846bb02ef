//! One playing effect or bare owner, as events and scripts leave it.

use std::collections::BTreeMap;
use std::sync::Arc;

use emberline_codec::{Audience, Look, Standing};
use emberline_effects::{Effect, format};
use emberline_proto::limits;
use glam::{DQuat, DVec3, Vec3};

use super::ramp::Ramp;
use super::timeline::Timeline;
use super::{Figure, Link, SkyObject};
use crate::Sender;
use crate::checks::Frame;
use crate::math::euler;

/// The places of the built-in parameters.
pub(crate) const OPACITY: usize = 0;
pub(crate) const DENSITY: usize = 1;

/// How far along its end an instance is. It only ever goes forward.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Life {
    Playing,
    /// A newer instance took its id. Whatever is endless stops, since no event could stop it any more.
    Replaced,
    Stopped,
    Killed,
    /// Its place is vacant.
    Ended,
}

/// How the root of a chain of owners moves.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Course {
    pub(crate) position: DVec3,
    /// As the game gave it; zero if it gave none.
    pub(crate) velocity: DVec3,
}

/// A checked batch event.
#[derive(Debug)]
pub(crate) struct BatchGeometry {
    pub(crate) look: Arc<Look>,
    /// Position, uv and colour.
    pub(crate) vertices: Vec<[f32; 9]>,
}

/// What shadows, foam and the drawing order need to know of an owner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Body {
    /// The least and the greatest corner, at rest.
    pub(crate) bounds: [Vec3; 2],
    pub(crate) reach: f32,
    pub(crate) important: bool,
    /// Of the instance whose body it is.
    pub(crate) serial: u64,
}

impl Body {
    pub(crate) fn new(owner: &format::Owner, serial: u64) -> Self {
        Self { bounds: owner.bounds.map(Vec3::from), reach: owner.reach, important: owner.important, serial }
    }
}

/// What an instance is with all that it takes from its owners.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Shown {
    pub(crate) opacity: f32,
    /// It, or an owner, is hidden or has no place.
    pub(crate) hidden: bool,
    /// The root of its chain has a place.
    pub(crate) placed: bool,
    /// Its own, or the nearest owner's.
    pub(crate) body: Option<Body>,
    pub(crate) standing: Standing,
}

/// One end of a beam's hop.
#[derive(Clone, Debug)]
pub(crate) struct Target {
    /// An id and a part; `None` for the world.
    pub(crate) socket: Option<(u64, String)>,
    pub(crate) position: DVec3,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Footfall {
    pub(crate) position: Option<DVec3>,
    pub(crate) right: bool,
}

/// What most instances never need.
#[derive(Debug, Default)]
pub(crate) struct Holdings {
    /// The places of the instances attached to it, oldest attachment first.
    pub(crate) children: Vec<usize>,
    /// Those that events have given, which win over its effect's.
    pub(crate) parts: BTreeMap<String, Frame>,
    pub(crate) body: Option<Body>,
    pub(crate) timeline: Timeline,
    /// Its scripts wait.
    pub(crate) unready: bool,
    /// A ramp of transparency.
    pub(crate) fade: Option<Ramp>,
    pub(crate) transparency: f32,
    pub(crate) targets: Vec<Target>,
    /// These two hold only until the next tick has run.
    pub(crate) footfalls: Vec<Footfall>,
    pub(crate) new_batch: Option<BatchGeometry>,
    pub(crate) has_batch: bool,
    pub(crate) figure: Option<Box<Figure>>,
    /// How many times it has been given a model.
    pub(crate) models: u64,
    /// Radians a second about an axis of its own.
    pub(crate) spin: DVec3,
    pub(crate) sky: Option<Box<SkyObject>>,
    /// Whether views get its pose; `None` if that has never been asked for.
    pub(crate) hosted: Option<bool>,
}

#[derive(Debug)]
pub(crate) struct Instance {
    pub(crate) effect: Arc<Effect>,
    /// Who spawned it, and as which id.
    pub(crate) sender: Sender,
    pub(crate) id: u64,
    /// The id that its sources carry: its own, or else its owner's.
    pub(crate) owner_id: u64,
    /// Rises with each instance.
    pub(crate) serial: u64,
    pub(crate) born: emberline_proto::Tick,
    pub(crate) seed: u64,
    /// In the world. While it is attached, its link gives these two.
    pub(crate) position: DVec3,
    pub(crate) rotation: DQuat,
    pub(crate) velocity: DVec3,
    /// Of its topmost owner, or its own.
    pub(crate) course: Course,
    pub(crate) scale: f32,
    pub(crate) layer: u32,
    pub(crate) priority: i32,
    /// In metres: its effect's or, if it has only a model, that model's.
    pub(crate) range: f32,
    /// The flags of the sky object that it is, or was started on.
    pub(crate) sky: Option<u32>,
    pub(crate) parameters: Vec<f32>,
    pub(crate) life: Life,
    /// It is an owner in its own right: it lasts until it is stopped, and outlives an owner that it is attached to.
    pub(crate) lasting: bool,
    pub(crate) hidden: bool,
    pub(crate) placed: bool,
    /// Always true unless the stage sleeps out of view.
    pub(crate) in_view: bool,
    pub(crate) shown: Shown,
    pub(crate) link: Option<Box<Link>>,
    pub(crate) holdings: Option<Box<Holdings>>,
    /// Its emitters and other drawables that have not finished.
    pub(crate) drawables: usize,
    pub(crate) changes: Changes,
}

/// What has happened to an instance since the last tick.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Changes {
    /// Its pose, its parts or how it is shown differs.
    pub(crate) pose: bool,
    /// An event gave its position, so its velocity does not move it in this tick.
    pub(crate) placed: bool,
    pub(crate) teleported: bool,
}

impl Instance {
    /// An anonymous one at rest at the world's origin.
    pub(crate) fn new(effect: Arc<Effect>, sender: &Sender) -> Self {
        Self {
            sender: sender.clone(),
            id: 0,
            owner_id: 0,
            serial: 0,
            born: Default::default(),
            seed: 0,
            position: DVec3::ZERO,
            rotation: DQuat::IDENTITY,
            velocity: DVec3::ZERO,
            course: Course::default(),
            scale: 1.0,
            layer: 0,
            priority: 0,
            range: effect.file().range,
            sky: None,
            parameters: effect.file().all_parameters().map(|(_, parameter)| parameter.default).collect(),
            life: Life::Playing,
            lasting: effect.file().owner.is_some() || effect.file().model.is_some(),
            hidden: false,
            placed: true,
            in_view: true,
            shown: Shown::default(),
            link: None,
            holdings: None,
            drawables: 0,
            changes: Changes { pose: true, placed: true, teleported: false },
            effect,
        }
    }

    /// Moves it by its velocity.
    pub(crate) fn coast(&mut self, seconds: f64) {
        if !self.changes.placed && self.velocity != DVec3::ZERO {
            let edge = DVec3::splat(limits::WORLD_METRES_MAX);
            self.position = (self.position + self.velocity * seconds).clamp(-edge, edge);
            self.changes.pose = true;
        }
    }

    /// Forgets what held only for the tick that has run.
    pub(crate) fn end_tick(&mut self) {
        self.changes = Changes::default();
        if let Some(holdings) = &mut self.holdings {
            holdings.footfalls.clear();
            holdings.new_batch = None;
        }
    }

    pub(crate) fn hold(&mut self) -> &mut Holdings {
        self.holdings.get_or_insert_default()
    }

    pub(crate) fn children(&self) -> &[usize] {
        self.holdings.as_ref().map_or(&[], |holdings| &holdings.children)
    }

    pub(crate) fn targets(&self) -> &[Target] {
        self.holdings.as_ref().map_or(&[], |holdings| &holdings.targets)
    }

    pub(crate) fn footfalls(&self) -> &[Footfall] {
        self.holdings.as_ref().map_or(&[], |holdings| &holdings.footfalls)
    }

    pub(crate) fn figure(&self) -> Option<&Figure> {
        self.holdings.as_ref()?.figure.as_deref()
    }

    pub(crate) fn new_batch(&self) -> Option<&BatchGeometry> {
        self.holdings.as_ref()?.new_batch.as_ref()
    }

    /// Its own body or its nearest owner's, or else a person's.
    pub(crate) fn body(&self) -> Body {
        self.shown.body.unwrap_or_else(|| Body::new(&format::Owner::default(), self.serial))
    }

    /// A point of its own frame.
    pub(crate) fn to_world(&self, local: DVec3) -> DVec3 {
        self.position + self.rotation * local * f64::from(self.scale)
    }

    /// A part's frame within its own; the empty name is its root.
    pub(crate) fn part(&self, name: &str) -> Option<Frame> {
        let given = self.holdings.as_ref().and_then(|holdings| holdings.parts.get(name).copied());
        let authored = || self.effect.file().owner.as_ref()?.parts.get(name);
        let frame = |part: &format::Part| (Vec3::from(part.position).as_dvec3(), euler(part.rotation.map(f32::from)));
        let posed = || self.figure()?.frame(name);
        name.is_empty()
            .then_some((DVec3::ZERO, DQuat::IDENTITY))
            .or(given)
            .or_else(posed)
            .or_else(|| authored().map(frame))
    }

    /// The names of its parts.
    pub(crate) fn part_names(&self) -> impl Iterator<Item = &str> {
        let authored = self.effect.file().owner.iter().flat_map(|owner| owner.parts.keys());
        let nodes = self.figure().into_iter().flat_map(|figure| &figure.file.model.nodes).map(|node| &node.name);
        authored.chain(self.holdings.iter().flat_map(|holdings| holdings.parts.keys())).chain(nodes).map(String::as_str)
    }

    /// Whether every view of a layer sees this instance too, so that what is in that layer may show where it is.
    pub(crate) fn is_seen_from_layer(&self, layer: u32) -> bool {
        self.layer == 0 || self.layer == layer
    }

    pub(crate) fn audience(&self) -> Audience {
        Audience {
            layer: self.layer,
            range: self.range,
            always_in_view: self.effect.file().always_in_view || self.sky.is_some(),
            sky: self.sky,
            priority: self.priority,
        }
    }
}
