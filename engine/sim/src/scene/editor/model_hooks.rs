//! The hooks that act on an owner's model.

use emberline_effects::format::{Entry, PartRamp};
use glam::DVec2;

use super::{BARE_EFFECT, SceneEditor};
use crate::math::RigidTransform;
use crate::scene::instance::{AnimatedModel, Instance, InstanceIndex, Ramp};

impl SceneEditor<'_> {
    /// Fires an entry that was due at `time`. One that finds no model, part or clip changes nothing.
    pub(super) fn fire_model_hooks(&mut self, index: InstanceIndex, entry: &Entry, time: f64) {
        let part = named_part(entry);
        if part.is_none() && entry.scale.is_none() && entry.light.is_none() && entry.animate.is_none() {
            return;
        }
        let instance = &mut self.instances[index];
        instance.changes.pose = true;
        let effect = instance.effect.clone();
        let Some(model) = instance.model_mut() else {
            self.report(index, "no-model", effect.name(), "a hook acts on a model, and the owner has none");
            return;
        };

        // An empty name means the whole model, except to `replace`, which needs a node.
        let mut node = None;
        if let Some(part) = part.filter(|part| !part.is_empty() || entry.replace.is_some()) {
            node = model.file.node(part);
            if node.is_none() {
                self.report(index, "unknown-part", part, format_args!("the model has no node {part:?}"));
                return;
            }
        }

        model.advance_to(self.clock.seconds());
        restyle(model, node, entry, time);
        if let Some(animate) = &entry.animate
            && let Err(cause) = model.play_clip(animate, time)
        {
            self.report(index, "unknown-clip", &animate.clip, cause);
        }
        if let Some(replace) = &entry.replace
            && let Some(node) = node
            && let Err(cause) = self.replace_mesh(index, node, &replace.mesh)
        {
            self.report(index, "unusable-model", &replace.mesh, cause);
        }
        self.instances.mark_animated(index);
    }

    /// Removes the model that stands in for a node's mesh, if there is one.
    pub(super) fn remove_replacement(&mut self, index: InstanceIndex, node: usize) {
        if let Some(replacement) = self.occupant(index, replacement_slot(node)) {
            self.instances.destroy(replacement);
        }
    }

    /// Draws the model at `url` in place of a node's mesh, or with an empty `url` the node's own again.
    fn replace_mesh(&mut self, index: InstanceIndex, node: usize, url: &str) -> Result<(), String> {
        // The new replacement is admitted before the old one goes, so that a failure changes nothing.
        let old_replacement = self.occupant(index, replacement_slot(node));
        let is_replaced = !url.is_empty();
        if is_replaced {
            self.add_replacement(index, node, url)?;
        }
        if let Some(old_replacement) = old_replacement {
            self.instances.destroy(old_replacement);
        }
        if let Some(model) = self.instances[index].model_mut() {
            model.finish_mut(Some(node)).is_replaced = is_replaced;
        }
        Ok(())
    }

    /// Attaches an instance of its own to a node, with the model at `url`.
    fn add_replacement(&mut self, index: InstanceIndex, node: usize, url: &str) -> Result<(), String> {
        let owner = &self.instances[index];
        let Some(model) = owner.model() else { return Ok(()) };
        let effect = self.library.model(url)?.clone();
        let scale = model.node_scale(node);
        let part = &model.file.model.nodes[node].name;
        let link = self.checked_link(None, index, part, RigidTransform::IDENTITY);
        let mut link = link.map_err(|refused| refused.message)?;
        link.slot = Some(replacement_slot(node));

        let mut replacement = Instance::new(BARE_EFFECT.clone(), &owner.sender);
        replacement.life = owner.life;
        replacement.range = owner.range;
        self.link_new_instance(&mut replacement, link, None);
        let replacement = self.admit(replacement).map_err(|refused| refused.message)?;
        self.set_model(replacement, Some(&effect), scale);
        Ok(())
    }
}

/// Returns the slot of a node's replacement. These count down from the top, away from the slots that scripts use.
fn replacement_slot(node: usize) -> u32 {
    u32::MAX - node as u32
}

/// Returns the entry's ramp of a model's finish. A `transparency` with no part acts on the instance instead.
fn finish_ramp(entry: &Entry) -> Option<&PartRamp> {
    let transparency = entry.transparency.as_ref().filter(|ramp| !ramp.part.is_empty());
    transparency.or(entry.glow.as_ref()).or(entry.diffuse.as_ref())
}

/// Returns the part that the entry's hook names, if it is of a kind that names one.
fn named_part(entry: &Entry) -> Option<&str> {
    let of_ramp = finish_ramp(entry).map(|ramp| ramp.part.as_str());
    let of_scroll = entry.scroll.as_ref().map(|scroll| scroll.part.as_str());
    let of_replace = entry.replace.as_ref().map(|replace| replace.part.as_str());
    of_ramp.or(of_scroll).or(of_replace)
}

/// Fires the hooks that cannot fail: ramps of the finish, `scale`, `scroll` and `light`.
fn restyle(model: &mut AnimatedModel, node: Option<usize>, entry: &Entry, time: f64) {
    if let Some(hook) = finish_ramp(entry) {
        let ramp = Ramp::of_hook(hook, time);
        let finish = model.finish_mut(node);
        if entry.glow.is_some() {
            finish.glow = ramp;
        } else if entry.diffuse.is_some() {
            finish.diffuse = ramp;
        } else {
            finish.transparency = ramp;
        }
    }
    if let Some(scale) = &entry.scale {
        let start = model.growth.value_at(time);
        model.growth = Ramp { start, end: scale.end, since: time, seconds: scale.duration };
    }
    if let Some(scroll) = &entry.scroll {
        model.finish_mut(node).set_scroll(DVec2::new(scroll.u.into(), scroll.v.into()), time);
    }
    if let Some(is_lit) = entry.light {
        model.is_dark = !is_lit;
    }
    model.revision += 1;
}
