//! A shading whose textures have been gathered, ready for any number of emitters.

use super::defaults;
use super::formulas::{self, Extras};
use super::shading::{Compositing, Shading};
use crate::format::{Blend, Cells, Draw, Layer, LayerBlend};
use crate::import::builders::{bounded, rounded};
use crate::import::context::ImportContext;
use crate::import::importers::unity::reference::Reference;
use crate::import::importers::unity::texture::{self, Texture, Treatment};
use crate::import::mesh::Culling;

/// The render queue of what is transparent, unless its material says otherwise.
const TRANSPARENT_QUEUE: i32 = 3000;
/// Each step later in the render queue sorts an emitter as this much nearer, for up to so many steps.
const QUEUE_STEP_METRES: f64 = 0.02;
const QUEUE_STEPS_MAX: i32 = 100;

/// What a material is drawn on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Outline {
    Quad,
    /// A quad that shows sprites in place of the material's texture.
    Sprite,
    Strip,
    Mesh,
}

impl Outline {
    pub(crate) fn of(draw: &Draw) -> Self {
        if draw.mesh.is_some() {
            Self::Mesh
        } else if draw.strip.is_some() {
            Self::Strip
        } else if draw.texture != Draw::default().texture {
            Self::Sprite
        } else {
            Self::Quad
        }
    }
}

/// A material on one kind of outline.
pub(crate) struct Surface {
    shading: Shading,
    outline: Outline,
    texture: Option<Texture>,
    emission_map: Option<Texture>,
    distortion_map: Option<Texture>,
    /// The steps by which it is drawn later than other transparent things.
    queue_offset: i32,
    /// The notes for each system that uses it.
    pub(crate) notes: Vec<String>,
}

impl Surface {
    /// Gathers the textures of the material that has this name.
    pub(super) fn gather(name: &str, mut shading: Shading, outline: Outline, context: &mut ImportContext<'_>) -> Self {
        fit_to_outline(&mut shading, outline);
        let texture = gather_main_texture(&mut shading, outline, context);
        let mut losses = std::mem::take(&mut shading.losses);
        let treatment = Treatment { needs_outline: false, is_turned: outline == Outline::Strip };
        let mut gather_map = |reference: &Reference| {
            texture::gather(reference, treatment, context)
                .or_else(|cause| {
                    losses.push(format!("has a soft dot in place of one of its maps: {cause}"));
                    texture::gather(&defaults::white_dot().texture, treatment, context)
                })
                .ok()
        };
        let emission_map = shading.emission.as_ref().and_then(|emission| gather_map(emission.map.as_ref()?));
        let distortion_map = shading.distortion_map.as_ref().and_then(gather_map);

        if shading.tint.w == 0.0 && shading.reads_alpha() {
            losses.push("has an alpha of 0, so its particles may not show, as in Unity".into());
        } else if outline == Outline::Quad && shading.compositing != Compositing::Distort {
            if texture.is_none() {
                losses.push("has no texture, so its particles are plain rectangles, as in Unity".into());
            } else if !shading.reads_alpha() {
                losses.push("is opaque, so its particles are whole rectangles, as in Unity".into());
            }
        }
        let notes = losses.iter().map(|loss| format!("material {name:?} {loss}")).collect();
        Self { shading, outline, texture, emission_map, distortion_map, queue_offset: 0, notes }
    }

    pub(super) fn set_render_queue(&mut self, queue: i32) {
        if self.shading.compositing != Compositing::Opaque {
            self.queue_offset = (queue - TRANSPARENT_QUEUE).clamp(-QUEUE_STEPS_MAX, QUEUE_STEPS_MAX);
        }
    }

    /// Returns the name of the drawable's own texture.
    pub(crate) fn texture_name(&self) -> Option<&str> {
        self.distortion_map.as_ref().or(self.texture.as_ref()).map(|texture| texture.name.as_str())
    }

    pub(crate) fn culling(&self) -> Culling {
        self.shading.culling
    }

    pub(crate) fn apply(&self, draw: &mut Draw) {
        let shading = &self.shading;
        draw.blend = blend_of(shading.compositing);
        draw.unlit = !shading.is_lit;
        draw.soft = bounded(shading.soft_distance.max(0.0));
        draw.depth_test = (!shading.tests_depth).then_some(false);
        draw.sort_bias = bounded(f64::from(draw.sort_bias) + f64::from(self.queue_offset) * QUEUE_STEP_METRES);
        self.apply_texture(draw);

        let lacks_outline = self.texture.as_ref().is_some_and(|texture| texture.lacks_outline);
        let is_rounded = lacks_outline && self.outline == Outline::Quad;
        if shading.compositing == Compositing::Distort {
            self.apply_distortion(draw);
        } else if formulas::is_plain(shading) && !is_rounded {
            draw.material.blend_cells = shading.blends_cells && !draw.flipbook.is_empty();
            self.multiply_by_tint(draw);
        } else {
            let emission_map = self.emission_map.as_ref().map(|texture| texture.name.as_str());
            formulas::write(shading, &Extras { emission_map, is_rounded }, &mut draw.material);
        }
    }

    fn apply_texture(&self, draw: &mut Draw) {
        // A mesh carries its own texture.
        if matches!(self.outline, Outline::Quad | Outline::Strip) {
            let stand_in = if self.shading.compositing == Compositing::Distort { "haze" } else { "solid" };
            draw.texture = self.texture_name().unwrap_or(stand_in).into();
        }
        let Some(texture) = &self.texture else {
            return;
        };
        if self.shading.is_texture_replaced {
            remove_cells(draw);
        }
        draw.material.sampler.filter = texture.filter;
        if formulas::is_tiled(&self.shading) {
            draw.material.sampler.wrap = Some(texture.wrap);
        }
        // A custom shader picks the slice of such a texture, most often by the particle's age.
        if let (Some([columns, rows]), None, Outline::Quad) = (texture.slices, draw.grid, self.outline) {
            draw.grid = Some([columns, rows]);
            draw.flipbook = vec![Cells { cells: [0, columns * rows - 1], until: 1.0, repeat: 1.0 }];
        }
    }

    fn apply_distortion(&self, draw: &mut Draw) {
        if let (Some(_), Some(mask)) = (&self.distortion_map, &self.texture) {
            draw.material.layer =
                Some(Layer { texture: mask.name.clone(), blend: LayerBlend::Mask, ..Layer::default() });
        } else if self.outline == Outline::Mesh {
            // A mesh distorts only through a material.
            draw.material.color = Some("base".into());
        }
    }

    fn multiply_by_tint(&self, draw: &mut Draw) {
        let [red, green, blue, alpha] = self.shading.tint.to_array();
        for key in &mut draw.color.0 {
            for (channel, factor) in key.value.0.iter_mut().zip([red, green, blue]) {
                *channel *= factor as f32;
            }
        }
        for key in &mut draw.alpha.0 {
            key.value = rounded(f64::from(key.value) * alpha);
        }
    }
}

/// Changes what depends on the outline, which includes the guesses that keep a custom shader from drawing boxes.
fn fit_to_outline(shading: &mut Shading, outline: Outline) {
    if outline == Outline::Sprite {
        shading.texture = None;
    }
    defaults::simplify(shading);
    if !shading.has_unknown_outline || outline == Outline::Mesh {
        return;
    }
    if !shading.reads_alpha() {
        shading.compositing = Compositing::Alpha;
    }
    if outline == Outline::Quad && shading.texture.is_none() {
        defaults::replace_texture(shading);
    }
}

fn gather_main_texture(shading: &mut Shading, outline: Outline, context: &mut ImportContext<'_>) -> Option<Texture> {
    let treatment = Treatment {
        needs_outline: shading.has_unknown_outline && shading.reads_alpha(),
        is_turned: outline == Outline::Strip,
    };
    let slot = shading.texture.as_mut()?;
    if treatment.is_turned {
        slot.turn();
    }
    match texture::gather(&slot.texture, treatment, context) {
        Ok(texture) => Some(texture),
        Err(cause) => {
            shading.losses.push(format!("has a soft dot in place of its texture: {cause}"));
            defaults::replace_texture(shading);
            texture::gather(&defaults::white_dot().texture, treatment, context).ok()
        }
    }
}

/// Makes a drawable show its whole texture. A dot that is cut into cells would show as boxes.
fn remove_cells(draw: &mut Draw) {
    draw.grid = None;
    draw.frames = None;
    draw.flipbook.clear();
    if let Some(tail) = &mut draw.tail {
        tail.flipbook.clear();
    }
}

fn blend_of(compositing: Compositing) -> Blend {
    match compositing {
        Compositing::Opaque => Blend::Opaque,
        Compositing::Alpha | Compositing::Premultiplied | Compositing::PremultipliedAndFaded => Blend::Alpha,
        Compositing::Add => Blend::Add,
        Compositing::Subtract => Blend::Minus,
        Compositing::Multiply => Blend::Multiply,
        Compositing::DoubleMultiply => Blend::Mod2x,
        Compositing::Distort => Blend::Distort,
    }
}
