//! Reading clips.

use gltf::json::Animation;
use gltf::json::animation::{Interpolation, Property, Sampler};

use super::checks::{checked_enum, checked_name, look_up};
use super::document::Document;
use super::scene::SceneNodes;
use crate::error::{Error, invalid};
use crate::limits::{CHANNELS_MAX, CLIPS_MAX, KEY_NUMBERS_MAX, Quota, check_limit};
use crate::model::clip::{Channel, SPLINE_ROWS_PER_KEY};
use crate::model::{Clip, Node};

/// Reads every clip, less the channels that move nothing in the scene. A node that a clip moves loses its matrix.
pub(super) fn read_clips(document: &Document, scene: &SceneNodes, nodes: &mut [Node]) -> Result<Vec<Clip>, Error> {
    let animations = &document.root.animations;
    check_limit("clips", animations.len(), CLIPS_MAX)?;
    let channel_count = animations.iter().map(|animation| animation.channels.len()).sum();
    check_limit("channels", channel_count, CHANNELS_MAX)?;

    let key_quota = Quota::new("numbers in the keys of its clips", KEY_NUMBERS_MAX);
    let mut reader = ChannelReader { document, scene, nodes, key_quota };
    let mut clips = Vec::new();
    for (index, animation) in animations.iter().enumerate() {
        let name = checked_name(animation.name.as_deref(), "clip", index)?;
        let channels = reader.read_all(animation).map_err(|error| error.located_in(format_args!("clip {name:?}")))?;
        let end_times = channels.iter().filter_map(|channel| channel.times.last());
        let seconds = end_times.map(|&time| f64::from(time)).fold(0.0, f64::max);
        clips.push(Clip { name, seconds, channels });
    }
    Ok(clips)
}

/// Reads the channels of a model's clips under the limit that they share.
struct ChannelReader<'a> {
    document: &'a Document<'a>,
    scene: &'a SceneNodes,
    nodes: &'a mut [Node],
    key_quota: Quota,
}

impl ChannelReader<'_> {
    fn read_all(&mut self, animation: &Animation) -> Result<Vec<Channel>, Error> {
        let mut channels = Vec::new();
        for source in &animation.channels {
            let Some(node) = self.scene.model_index(source.target.node)? else { continue };
            let property = checked_enum(&source.target.path, "channel's path")?;
            let width = match property {
                Property::Translation | Property::Scale => 3,
                Property::Rotation => 4,
                Property::MorphTargetWeights => self.nodes[node].rest.target_count,
            };
            // The weights of a node with no morph targets change nothing.
            if width > 0 {
                let sampler = look_up(&animation.samplers, source.sampler, "sampler")?;
                channels.push(self.read_channel(sampler, node, property, width)?);
            }
            if property != Property::MorphTargetWeights {
                self.nodes[node].matrix = None;
            }
        }
        Ok(channels)
    }

    fn read_channel(
        &mut self,
        sampler: &Sampler,
        node: usize,
        property: Property,
        width: usize,
    ) -> Result<Channel, Error> {
        let interpolation = checked_enum(&sampler.interpolation, "interpolation")?;
        let key_count = self.document.element_count(sampler.input)?;
        let rows_per_key = if interpolation == Interpolation::CubicSpline { SPLINE_ROWS_PER_KEY } else { 1 };
        let values_per_key = rows_per_key * width;
        // A key is its time and its values.
        self.key_quota.charge(key_count.saturating_mul(1 + values_per_key))?;

        let times = self.document.read_numbers(sampler.input, key_count, 1)?;
        if times.is_empty() || !times.is_sorted() {
            return Err(invalid!("the key times in accessor {} are missing or out of order", sampler.input));
        }
        // glTF stores morph weights as scalars, and every other property as vectors.
        let element_width = if property == Property::MorphTargetWeights { 1 } else { width };
        let element_count = key_count * values_per_key / element_width;
        let values = self.document.read_numbers(sampler.output, element_count, element_width)?;
        Ok(Channel { node, property, interpolation, times, values, width })
    }
}
