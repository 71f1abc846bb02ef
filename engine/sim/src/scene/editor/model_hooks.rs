//! The hooks that act on an owner's model.

use emberline_effects::format::{Entry, Replace};
use glam::{DQuat, DVec2, DVec3};

use super::Director;
use super::admission::bare_effect;
use super::ramp::Ramp;
use super::{Instance, Link};

/// The slots of replacements count down from the top, by node.
fn slot_of(node: usize) -> u32 {
    u32::MAX - node as u32
}

impl Director<'_> {
    /// `time` is when the hook was due. One that finds no model, part or clip changes nothing.
    pub(super) fn fire_model_hook(&mut self, at: usize, entry: &Entry, time: f64) {
        let Entry { transparency, glow, diffuse, scale, scroll, light, replace, animate, .. } = entry;
        let ramp = transparency.as_ref().filter(|ramp| !ramp.part.is_empty()).or(glow.as_ref()).or(diffuse.as_ref());
        let parts = [ramp.map(|ramp| &ramp.part), scroll.as_ref().map(|s| &s.part), replace.as_ref().map(|r| &r.part)];
        let part = parts.into_iter().flatten().next();
        if part.is_none() && scale.is_none() && light.is_none() && animate.is_none() {
            return;
        }
        let now = self.clock.seconds();
        let instance = &mut self.instances[at];
        let effect = instance.effect.clone();
        let serial = instance.serial;
        instance.changes.pose = true;
        let Some(figure) = &mut instance.hold().figure else {
            return self.report(at, "no-model", effect.name(), &"a hook acts on a model, and the owner has none");
        };
        let part = part.filter(|part| !part.is_empty() || replace.is_some());
        let node = match part.map(|part| figure.file.node(part).ok_or(part)).transpose() {
            Ok(node) => node,
            Err(part) => return self.report(at, "unknown-part", part, &format_args!("the model has no node {part:?}")),
        };
        figure.keep_time(now);
        if let Some(ramp) = ramp.map(|ramp| Ramp::of(ramp, time)) {
            let part = figure.finishing(node);
            *match (glow, diffuse) {
                (Some(_), _) => &mut part.glow,
                (_, Some(_)) => &mut part.diffuse,
                _ => &mut part.transparency,
            } = ramp;
        }
        if let Some(growth) = scale {
            figure.growth =
                Ramp { start: figure.growth.at(time), end: growth.end, since: time, seconds: growth.duration };
        }
        if let Some(scroll) = scroll {
            figure.finishing(node).set_scroll(DVec2::new(scroll.u.into(), scroll.v.into()), time);
        }
        figure.dark = light.map_or(figure.dark, |on| !on);
        figure.revision += 1;
        if let Some((animate, Err(cause))) = animate.as_ref().map(|animate| (animate, figure.animate(animate, time))) {
            self.report(at, "unknown-clip", &animate.clip, &cause);
        }
        if let Some((Replace { mesh, .. }, node)) = replace.as_ref().zip(node)
            && let Err(cause) = self.replace_mesh(at, node, mesh)
        {
            self.report(at, "unusable-model", mesh, &cause);
        }
        self.instances.animated.insert(serial, at);
    }

    pub(super) fn remove_replacement(&mut self, at: usize, node: usize) {
        self.occupant(at, slot_of(node)).into_iter().for_each(|occupant| self.instances.destroy(occupant));
    }

    /// The replacement is an instance of its own on that node. It is admitted before the one before it goes.
    fn replace_mesh(&mut self, at: usize, node: usize, url: &str) -> Result<(), String> {
        let owner = &self.instances[at];
        let before = self.occupant(at, slot_of(node));
        if let Some(figure) = owner.figure().filter(|_| !url.is_empty()) {
            let home = self.library.model(url)?.clone();
            let scale = figure.node_scale(node);
            let part = &figure.file.model.nodes[node].name;
            let link =
                self.checked_link(None, at, part, (DVec3::ZERO, DQuat::IDENTITY)).map_err(|refused| refused.message)?;
            let instance =
                Instance { life: owner.life, range: owner.range, ..Instance::new(bare_effect(), &owner.sender) };
            let instance = self.linked(instance, Link { slot: Some(slot_of(node)), ..link }, 1.0, None);
            let made = self.admit(instance).map_err(|refused| refused.message)?;
            self.set_model(made, Some(&home), scale);
        }
        before.into_iter().for_each(|before| self.instances.destroy(before));
        let figure = self.instances[at].hold().figure.as_mut();
        figure.into_iter().for_each(|figure| figure.finishing(Some(node)).replaced = !url.is_empty());
        Ok(())
    }
}
