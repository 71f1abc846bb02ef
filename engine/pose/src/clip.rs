//! Clips: keys, and the curves between them.

use glam::{DQuat, DVec3};
use gltf::json::Animation;
use gltf::json::animation::{Interpolation, Property, Sampler};

use crate::document::{Document, item, known, name};
use crate::error::invalid;
use crate::limits::{Quota, within};
use crate::scene::Tree;
use crate::transform::{Local, slerp, unit};
use crate::{CHANNELS_MAX, CLIPS_MAX, Error, KEY_NUMBERS_MAX, Node};

/// One animation of a model.
#[derive(Debug, Clone)]
pub struct Clip {
    /// As in the file; `clip0` if the first has none.
    pub name: String,
    /// The time of its last key. It may be 0.
    pub seconds: f64,
    pub(crate) channels: Vec<Channel>,
}

/// The keys of one property of one node.
#[derive(Debug, Clone)]
pub(crate) struct Channel {
    pub(crate) node: usize,
    property: Property,
    interpolation: Interpolation,
    /// At least one, and never falling.
    pub(crate) times: Vec<f32>,
    /// `width` numbers a key; for a spline three times that: the tangent in, the value, the tangent out.
    values: Vec<f32>,
    width: usize,
}

/// Reads every clip, less the channels that move nothing in the scene.
pub(crate) fn read_all(document: &Document, tree: &Tree, nodes: &mut [Node]) -> Result<Vec<Clip>, Error> {
    let sources = &document.root.animations;
    within("clips", sources.len(), CLIPS_MAX)?;
    within("channels", sources.iter().map(|clip| clip.channels.len()).sum(), CHANNELS_MAX)?;
    let mut quota = Quota::new("numbers in the keys of its clips", KEY_NUMBERS_MAX);
    let mut clips = Vec::new();
    for (index, source) in sources.iter().enumerate() {
        let name = name(source.name.as_deref(), "clip", index)?;
        let channels = read_channels(document, tree, source, nodes, &mut quota);
        let channels = channels.map_err(|error| error.at(format_args!("clip {name:?}")))?;
        let ends = channels.iter().filter_map(|channel| channel.times.last());
        clips.push(Clip { name, seconds: ends.fold(0.0, |last, &end| last.max(end.into())), channels });
    }
    Ok(clips)
}

fn read_channels(
    document: &Document,
    tree: &Tree,
    clip: &Animation,
    nodes: &mut [Node],
    quota: &mut Quota,
) -> Result<Vec<Channel>, Error> {
    let mut channels = Vec::new();
    for source in &clip.channels {
        let Some(node) = tree.place(source.target.node)? else { continue };
        let property = known(&source.target.path, "channel's path")?;
        let width = match property {
            Property::Translation | Property::Scale => 3,
            Property::Rotation => 4,
            Property::MorphTargetWeights => nodes[node].rest.targets,
        };
        if width > 0 {
            let sampler = item(&clip.samplers, source.sampler, "sampler")?;
            channels.push(Channel::read(document, sampler, node, property, width, quota)?);
        }
        if property != Property::MorphTargetWeights {
            nodes[node].matrix = None;
        }
    }
    Ok(channels)
}

impl Clip {
    pub(crate) fn heap_bytes(&self) -> usize {
        let numbers: usize = self.channels.iter().map(|channel| channel.times.len() + channel.values.len()).sum();
        self.name.len() + size_of_val(&self.channels[..]) + numbers * size_of::<f32>()
    }
}

impl Channel {
    fn read(
        document: &Document,
        sampler: &Sampler,
        node: usize,
        property: Property,
        width: usize,
        quota: &mut Quota,
    ) -> Result<Self, Error> {
        let interpolation = known(&sampler.interpolation, "interpolation")?;
        let keys = document.count(sampler.input)?;
        let per_key = if interpolation == Interpolation::CubicSpline { 3 * width } else { width };
        quota.charge(keys.saturating_mul(1 + per_key))?;
        let times = document.numbers(sampler.input, keys, 1)?;
        if times.is_empty() || !times.is_sorted() {
            return Err(invalid!("the key times in accessor {} are missing or out of order", sampler.input));
        }
        let element = if property == Property::MorphTargetWeights { 1 } else { width };
        let values = document.numbers(sampler.output, keys * per_key / element, element)?;
        Ok(Self { node, property, interpolation, times, values, width })
    }

    /// Sets the property to its value at `seconds`. The first and last keys hold beyond their times.
    pub(crate) fn apply(&self, seconds: f64, local: &mut Local) {
        let span = self.span(seconds);
        let curve = |component| self.curve(&span, component);
        match self.property {
            Property::Translation => local.translation = DVec3::from([0, 1, 2].map(curve)),
            Property::Scale => local.scale = DVec3::from([0, 1, 2].map(curve)),
            Property::Rotation if self.interpolation == Interpolation::Linear && span.share > 0.0 => {
                let at = |key| unit(DQuat::from_array([0, 1, 2, 3].map(|component| self.number(key, component))));
                local.rotation = slerp(at(span.key), at(span.key + 1), span.share);
            }
            Property::Rotation => local.rotation = unit(DQuat::from_array([0, 1, 2, 3].map(curve))),
            Property::MorphTargetWeights => {
                for (target, weight) in local.weights[..self.width].iter_mut().enumerate() {
                    *weight = (curve(target) as f32).clamp(f32::MIN, f32::MAX);
                }
            }
        }
    }

    fn span(&self, seconds: f64) -> Span {
        let next = self.times.partition_point(|&time| f64::from(time) <= seconds);
        if next == 0 || next == self.times.len() {
            return Span { key: next.saturating_sub(1), share: 0.0, seconds: 0.0 };
        }
        let (start, end) = (f64::from(self.times[next - 1]), f64::from(self.times[next]));
        Span { key: next - 1, share: (seconds - start) / (end - start), seconds: end - start }
    }

    fn curve(&self, span: &Span, component: usize) -> f64 {
        let (key, t) = (span.key, span.share);
        let row = |row| self.number(row, component);
        match self.interpolation {
            Interpolation::Linear if t > 0.0 => row(key) + (row(key + 1) - row(key)) * t,
            Interpolation::Linear | Interpolation::Step => row(key),
            Interpolation::CubicSpline if t > 0.0 => {
                let (from, leaving, arriving, to) =
                    (row(3 * key + 1), row(3 * key + 2), row(3 * key + 3), row(3 * key + 4));
                // Hermite's basis, factored. Tangents are per second.
                let bend = t * (1.0 - t) * ((1.0 - t) * leaving - t * arriving) * span.seconds;
                from + (to - from) * t * t * (3.0 - 2.0 * t) + bend
            }
            Interpolation::CubicSpline => row(3 * key + 1),
        }
    }

    fn number(&self, row: usize, component: usize) -> f64 {
        self.values[row * self.width + component].into()
    }
}

/// A time between two keys.
struct Span {
    key: usize,
    /// From 0 at `key` to 1 at the next, which exists if this is above 0.
    share: f64,
    /// From `key` to the next.
    seconds: f64,
}
