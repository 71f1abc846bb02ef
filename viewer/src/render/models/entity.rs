//! A source that is a model: the draws of its parts, its lights, and where a ray meets it.

use std::sync::Arc;

use emberline_codec::{ModelState, Source};
use emberline_lane::{Blend, Fog, Lane};
use emberline_pose::{Alpha, Material};
use glam::{DAffine3, DVec2, DVec3, Vec2};

use super::instance::{IN_SKY, PartInstance, UNLIT};
use super::parts::Parts;
use super::posed_model::{NodeHit, PosedModel};
use super::scene_table::SceneTable;
use crate::assets::shared_model::SharedModel;
use crate::scene::sources::is_in_sky;
use crate::scene::sources::model_name;
use crate::scene::viewpoint::Viewpoint;
use crate::shading::lamp::Lamp;

/// A material that lets at least this share of light through is drawn as glass.
const GLASS_TRANSMISSION_MIN: f32 = 0.5;

/// Where a ray meets a model.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelHit {
    /// The game's id for the placement.
    pub owner: u64,
    /// The model's name in the daemon's library.
    pub url: String,
    /// The name of the node that was hit.
    pub node: String,
    /// The point in the world that was hit.
    pub point: DVec3,
}

/// A model's source, whether or not its model has come.
#[derive(Debug)]
pub(super) struct ModelEntity {
    pub(super) owner: u64,
    model_name: String,
    /// What the source's rows say: its scale, its clip and its finishes.
    state: ModelState,
    /// `None` until its model has been decoded.
    posed: Option<PosedModel>,
    /// Whether the frame in hand has visited its source.
    is_visited: bool,
    /// Whether it shows in the scene, and not in the sky. Only then does it shine, have bounds, and can it be picked.
    is_in_scene: bool,
}

impl ModelEntity {
    pub(super) fn new(source: &Source, state: ModelState) -> Self {
        let model_name = model_name(source).into();
        Self { owner: 0, model_name, state, posed: None, is_visited: false, is_in_scene: false }
    }

    /// Begins a frame that lists its source. There is a `new_state` if the source's rows have changed.
    pub(super) fn visit(&mut self, source: &Source, new_state: Option<ModelState>) {
        self.owner = source.header().owner;
        self.is_visited = true;
        self.is_in_scene = false;
        if let Some(state) = new_state {
            self.state = state;
        }
    }

    /// Whether it has been visited since the last call.
    pub(super) fn take_visited(&mut self) -> bool {
        std::mem::take(&mut self.is_visited)
    }

    pub(super) fn scale(&self) -> f64 {
        self.state.scale
    }

    /// Poses and places its model at an age of its source.
    pub(super) fn pose(&mut self, model: &Arc<SharedModel>, age_seconds: f64, transform: DAffine3) -> &mut PosedModel {
        let posed = self.posed.get_or_insert_with(|| PosedModel::new(model.clone()));
        posed.update(&self.state, age_seconds, transform);
        posed
    }

    pub(super) fn unregister(&mut self, table: &mut SceneTable) {
        if let Some(posed) = &mut self.posed {
            posed.unregister(table);
        }
    }

    /// Adds an instance of each part that shows, and commits those that are not opaque. Its nodes' rows start at
    /// `first_row`. Returns whether any of its textures scroll.
    pub(super) fn commit_parts(
        &mut self,
        lane: &mut Lane,
        source: &Source,
        view: &Viewpoint,
        first_row: u32,
        parts: &mut Parts,
    ) -> bool {
        let Some(posed) = &self.posed else { return false };
        let Some(transform) = posed.transform() else { return false };
        let model = &posed.model;
        let whole_opacity = view.tint(source).w;
        let in_sky = is_in_sky(source);
        self.is_in_scene = whole_opacity > 0.0 && !in_sky;

        let mut scrolls = false;
        for (drawable, row) in model.drawables.iter().zip(first_row..) {
            let finish = posed.finish(&self.state, drawable.node);
            scrolls |= finish.scroll.is_some_and(|scroll| scroll.velocity != DVec2::ZERO);
            let opacity = whole_opacity * (1.0 - finish.transparency);
            let shows = opacity > 0.0 && !finish.replaced;
            if !shows {
                continue;
            }
            let scroll = finish.scroll.map_or(Vec2::ZERO, |scroll| scroll.at(view.age_seconds(source)).as_vec2());
            for piece in drawable.pieces.clone() {
                let material = &model.part(piece).material;
                let blend = blend_of(material);
                let part = parts.number(model, piece, posed.pose().weights(drawable.node));
                let mut instance = PartInstance::new(material, row);
                instance.opacity = opacity;
                instance.glow = finish.glow;
                instance.diffuse = finish.diffuse;
                instance.scroll = scroll;
                instance.flags |= shading_flags(blend, in_sky);

                if blend == Blend::Opaque && opacity == 1.0 && !in_sky {
                    parts.add_opaque(part, source.instance_tint(), instance);
                    continue;
                }
                // A fading solid still hides its own far side.
                let writes_depth = blend == Blend::Opaque && !in_sky;
                let blend = if blend == Blend::Opaque { Blend::Alpha } else { blend };
                view.begin_draw(lane, source, model.pieces[piece].texture, transform.translation)
                    .blend(blend)
                    .depth_write(writes_depth)
                    .fog(if in_sky { Fog::Off } else { Fog::of_blend(blend) })
                    .mesh(part, parts.add_instances([instance]));
            }
        }
        scrolls
    }

    /// Adds the lights of its model, unless they are switched off. They fade with its opacity.
    pub(super) fn add_lamps(&self, eye: DVec3, opacity: f32, lamps: &mut Vec<Lamp>) {
        let Some(posed) = self.posed_in_scene() else { return };
        let Some(transform) = posed.transform() else { return };
        if self.state.dark {
            return;
        }
        for (node, node_transform) in posed.model.gltf.nodes.iter().zip(&posed.pose().world) {
            if let Some(light) = &node.light {
                let from_eye = (transform.transform_point3(node_transform.translation) - eye).as_vec3();
                lamps.push(Lamp { from_eye, range: light.range.unwrap_or(f32::MAX), color: light.color * opacity });
            }
        }
    }

    fn posed_in_scene(&self) -> Option<&PosedModel> {
        if self.is_in_scene { self.posed.as_ref() } else { None }
    }

    /// The least and greatest corners of its model, if that shows in the scene.
    pub(super) fn bounds(&self) -> Option<[DVec3; 2]> {
        self.posed_in_scene()?.bounds()
    }

    /// Where a ray first meets its model, if that shows in the scene.
    pub(super) fn pick(&self, origin: DVec3, direction: DVec3) -> Option<NodeHit> {
        self.posed_in_scene()?.pick(origin, direction)
    }

    pub(super) fn describe_hit(&self, node: usize, point: DVec3) -> Option<ModelHit> {
        let node = self.posed.as_ref()?.model.gltf.nodes[node].name.clone();
        Some(ModelHit { owner: self.owner, url: self.model_name.clone(), node, point })
    }
}

fn blend_of(material: &Material) -> Blend {
    // Glass tints what is behind it.
    if material.transmission >= GLASS_TRANSMISSION_MIN {
        return Blend::Multiply;
    }
    match material.alpha {
        Alpha::Blend => Blend::Alpha,
        Alpha::Opaque | Alpha::Mask(_) => Blend::Opaque,
    }
}

/// The flags that an instance gets from its placement and its blend, beside those of its material.
fn shading_flags(blend: Blend, in_sky: bool) -> u32 {
    let mut flags = 0;
    if in_sky {
        flags |= IN_SKY;
    }
    // What glass tints has been lit already.
    if blend == Blend::Multiply {
        flags |= UNLIT;
    }
    flags
}
