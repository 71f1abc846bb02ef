//! Converts a prefab's particle systems to emitters.
//!
//! # How it works
//! Each system becomes a root emitter, unless it is a sub-emitter, which becomes a child of each system that names it.
//! `tree` takes a system through its modules, each of which has a file here.
//!
//! Three things touch every number, and `settings` holds them for the modules:
//!
//! | in Unity | in the effect |
//! | --- | --- |
//! | left-handed axes | Z is negated, and so are the angles about X and Y |
//! | Simulation Speed `k` | times are divided by `k`; rates and speeds are multiplied by `k`, and accelerations by `k²` |
//! | the transform's scale | it multiplies the shape and, unless the scaling mode is Shape, sizes and speeds |
//!
//! The layout of a system has changed from version to version. Where a key has moved, its module reads whichever is
//! there. Only where a key has changed its meaning does `serializedVersion` decide.

mod by_speed;
mod collision;
mod color;
mod emission;
mod lights;
mod mesh_shape;
mod motion;
mod noise;
mod renderer;
mod settings;
mod shape;
mod sheet;
mod size;
mod spin;
mod sub_emitters;
mod trails;
mod tree;
mod values;

use std::collections::BTreeSet;

use self::tree::Converter;
use super::assets::Assets;
use super::prefab::Prefab;
use crate::format::Emitter;
use crate::import::context::ImportContext;

/// Returns the root emitters of all the systems that show anything, and adds their lights to `context`.
pub(super) fn convert_all(prefab: &Prefab, assets: &mut Assets, context: &mut ImportContext<'_>) -> Vec<Emitter> {
    let systems = prefab.systems();
    let entries = systems.iter().flat_map(|placed| {
        // A system that names itself still has to start somewhere.
        sub_emitters::read(placed.system).into_iter().filter(|entry| entry.id != placed.id)
    });
    let sub_emitter_ids: BTreeSet<_> = entries.map(|entry| entry.id).collect();
    let is_linear = assets.is_linear();
    let mut converter = Converter::new(prefab, &systems, is_linear, assets, context);

    let mut emitters = Vec::new();
    let mut silent = Vec::new();
    for (index, placed) in systems.iter().enumerate().filter(|(_, placed)| !sub_emitter_ids.contains(&placed.id)) {
        if !placed.placement.is_active {
            converter.notes_of(index).add("it is not active, so it is left out");
            continue;
        }
        match converter.root(index, emission::own_emission) {
            Some(converted) => emitters.extend(converted),
            None => silent.push(index),
        }
    }

    // Beside systems that emit, one that does not is most often only their parent. Alone, a script must feed it.
    let needs_guess = emitters.is_empty();
    for index in silent {
        if needs_guess {
            let guessed = converter.root(index, |system, notes| Some(emission::guessed_emission(system, notes)));
            emitters.extend(guessed.into_iter().flatten());
        } else {
            let could_show = renderer::draws_particles(systems[index].renderer);
            converter
                .notes_of(index)
                .add_if(could_show, "it emits nothing unless a script makes it, so it is left out");
        }
    }
    context.notes.leave_node();
    emitters
}
