//! The files of libGDX's 2D particle editor.
//!
//! # How it works
//! A file is a list of emitters, each a name and then sections. Nearly every section is one [`ScaledValue`]:
//!
//! ```text
//! - Velocity -
//! lowMin: 0.0       At a share of 0 the value is drawn from the low range,
//! highMin: 200.0    and at a share of 1 from the high one.
//! scaling0: 1.0     The share follows these points
//! timeline0: 0.0    over a particle's life, or over the emitter's duration.
//! ```
//!
//! Those over a particle's life become channels, and those over the emitter's duration become values.

mod animation;
mod emission;
mod outwards;
mod scaled_value;
mod sections;
mod shape;

use std::path::Path;

use self::emission::Schedule;
use self::scaled_value::ScaledValue;
use crate::format::{Animation, Axes, Blend, Draw, Emitter, Facing, Order, Space};
use crate::import::builders::{emitter_name, push_numbered};
use crate::import::context::ImportContext;
use crate::import::descriptor::Importer;
use crate::import::notes::Notes;
use crate::import::syntax::Element;

pub(super) const IMPORTER: Importer = Importer {
    // libGDX's editor suggests no extension, so games use `.pe`, `.party`, `.pfx`, others, or none.
    recognizes_head: Some(sections::starts_effect),
    is_unrelated,
    is_in_pixels: true,
    ..Importer::new("libGDX", &["p"], convert)
};

/// Returns whether a file is neither an effect nor what is left of one, as a Pascal program is not.
fn is_unrelated(_path: &Path, head: &str) -> bool {
    !sections::starts_effect(head) && !head.contains("lowMin")
}

fn convert(file: &[u8], context: &mut ImportContext<'_>) -> Result<Vec<Emitter>, String> {
    let mut emitters = Vec::new();
    for (index, original) in sections::parse(file)?.iter().enumerate() {
        context.notes.enter_node(&index.to_string(), &emitter_name(&original.text));
        match convert_emitter(original, context) {
            Some(emitter) => push_numbered(&mut emitters, emitter, index),
            None => context.notes.add("it never emits, and is left out"),
        }
    }
    Ok(emitters)
}

/// Converts one emitter, or returns `None` if nothing is ever born.
fn convert_emitter(original: &Element, context: &mut ImportContext<'_>) -> Option<Emitter> {
    let schedule = Schedule::read(original);
    let life = ScaledValue::read(original, "Life")?;
    let emit = emission::emit(original, &schedule, &life)?;
    let birth = emission::birth(original, &schedule, &life);

    let images = original.get("Image Paths").or(original.get("Image Path"));
    images.mark_all_read();
    let picture = context.picture(images.children.first().map_or("", |path| &path.text));
    note_losses(original, images.children.len(), &mut context.notes);

    let pixels = context.pixels();
    let shape = shape::shape(original, pixels, &mut context.notes);
    let animation = animation::animation(original, pixels, &picture);
    let options = original.get("Options");
    let mut emitter = Emitter {
        name: emitter_name(&original.text),
        space: if options.flag("attached", false) { Space::Anchored } else { Space::World },
        emit,
        shape,
        birth,
        draw: draw(options, &animation, picture.name),
        animate: Some(Box::new(animation)),
        ..Emitter::default()
    };
    if outwards::applies(original, &emitter.shape) {
        outwards::send_outwards(original, &mut emitter, pixels, &mut context.notes);
    }
    context.notes.add_ignored_keys(original, |path| is_inert(original, path));
    Some(emitter)
}

fn draw(options: &Element, animation: &Animation, texture: String) -> Draw {
    let rotates = animation.rotation != Axes::default() || options.flag("aligned", false);
    let is_additive = options.flag("additive", true);
    Draw {
        texture,
        head: if rotates { Facing::Roll } else { Facing::Camera },
        blend: if is_additive { Blend::Add } else { Blend::Alpha },
        unlit: true,
        // A flat effect has no depth to sort by.
        order: if is_additive { None } else { Some(Order::OldestFirst) },
        ..Draw::default()
    }
}

/// Notes the features of an emitter that have no counterpart.
fn note_losses(original: &Element, image_count: usize, notes: &mut Notes) {
    let options = original.get("Options");
    notes.add_if(image_count > 1 && options.get("spriteMode").text != "single", "only the first image is drawn");
    let life_offset = ScaledValue::read(original, "Life Offset");
    notes.add_if(life_offset.is_some_and(|offset| offset.mean_range() != [0.0; 2]), "the life offset is left out");
    notes.add_if(options.flag("premultipliedAlpha", false), "the texture is taken not to be premultiplied");
    notes.add_if(options.flag("behind", false), "the hint to draw it behind the scene is left out");
    let is_random = |title| ScaledValue::read(original, title).is_some_and(|value| value.low[0] != value.low[1]);
    notes.add_if(is_random("Delay") || is_random("Duration"), "a random delay or duration takes its mean");
}

/// Returns whether libGDX makes no use of a section or a line either, given the rest of the emitter.
fn is_inert(original: &Element, path: &str) -> bool {
    let (title, key) = path.split_once('/').unwrap_or((path, ""));
    // The importer reads each of these whenever it matters.
    let is_unneeded_section = key.is_empty() && matches!(title, "Spawn Width" | "Spawn Height" | "Wind" | "Gravity");
    let is_unneeded_key = matches!(key, "scalingCount" | "colorsCount" | "edges" | "side" | "spriteMode");
    let is_switched_off = !key.is_empty() && !original.get(title).flag("active", true);
    is_unneeded_section || is_unneeded_key || is_switched_off || path == "Life Offset/independent"
}
