//! Converts one system with its sub-emitters and trails, module by module.

use std::collections::BTreeSet;

use glam::DQuat;

use super::super::assets::Assets;
use super::super::prefab::{PlacedSystem, Prefab};
use super::renderer::SortingOrder;
use super::settings::{SECONDS, SIGNED, SimulationSpace, Surroundings, System, limited, limited_number};
use super::sub_emitters::{self, ENTRIES_MAX, SubEmitter};
use super::trails::Trails;
use super::values::{format_angles, is_ticked, number};
use super::{color, emission, lights, motion, renderer, shape, trails};
use crate::format::{Blend, Draw, Emit, Emitter, Facing, Light, Range, Space, When};
use crate::import::builders::{PLAIN, bounded, emitter_name, rounded};
use crate::import::context::ImportContext;
use crate::import::notes::Notes;

/// The most times that systems are converted for one prefab. Each can become two emitters, of the format's 4,096.
const CONVERSIONS_MAX: usize = 1024;
/// The most levels of sub-emitters, the root included.
const DEPTH_MAX: usize = 8;
/// A particle that lives fewer seconds than this is never seen.
const LIFE_SECONDS_MIN: f64 = 1e-3;
/// Each step of Order in Layer sorts an emitter as if it were this many metres nearer, which outweighs a usual fudge.
const ORDER_STEP_METRES: f64 = 50.0;

/// The state of one prefab's conversion.
pub(super) struct Converter<'a, 'context> {
    prefab: &'a Prefab,
    systems: &'a [PlacedSystem<'a>],
    assets: &'a mut Assets,
    context: &'a mut ImportContext<'context>,
    /// Whether the project renders in linear light.
    is_linear: bool,
    /// The sorting orders that the prefab uses, and the default.
    sorting_orders: BTreeSet<SortingOrder>,
    /// The systems that are being converted, from the root down.
    ancestors: Vec<usize>,
    /// The names that emitters have been given, in lower case. A light finds its emitter by name.
    names: BTreeSet<String>,
    conversions: usize,
}

impl<'a, 'context> Converter<'a, 'context> {
    pub(super) fn new(
        prefab: &'a Prefab,
        systems: &'a [PlacedSystem<'a>],
        is_linear: bool,
        assets: &'a mut Assets,
        context: &'a mut ImportContext<'context>,
    ) -> Self {
        let sorting_orders =
            systems.iter().map(|placed| SortingOrder::read(placed.renderer)).chain([SortingOrder::default()]).collect();
        let names = BTreeSet::new();
        Self {
            prefab,
            systems,
            assets,
            context,
            is_linear,
            sorting_orders,
            ancestors: Vec::new(),
            names,
            conversions: 0,
        }
    }

    /// Returns the notes, with the system at an index as their node.
    pub(super) fn notes_of(&mut self, index: usize) -> &mut Notes {
        self.context.notes.enter_node(&index.to_string(), &emitter_name(self.systems[index].name));
        &mut self.context.notes
    }

    /// Converts a system that is no sub-emitter. Returns `None` if `emission` finds that it does not emit.
    pub(super) fn root(
        &mut self,
        index: usize,
        emission: impl Fn(&System<'_>, &mut Notes) -> Option<Emit>,
    ) -> Option<Vec<Emitter>> {
        let placed = &self.systems[index];
        // An emitter keeps the effect's axes, unless its heads lie in the system's own.
        let is_turned = renderer::is_locally_aligned(placed.renderer);
        let around = Surroundings {
            tree_rotation: if is_turned { placed.placement.rotation } else { DQuat::IDENTITY },
            metres_per_unit: self.context.units.metres_per_unit,
            is_linear: self.is_linear,
        };
        let notes = self.notes_of(index);
        let system = System::read(placed, around, None, notes);
        let emit = emission(&system, notes)?;
        let position = placed.placement.position * around.metres_per_unit;
        let emitter = Emitter {
            position: position.to_array().map(|part| rounded(limited_number(part, SIGNED, "the position", notes))),
            rotation: format_angles(around.tree_rotation),
            space: if system.is_local() { Space::Local } else { Space::World },
            emit,
            ..Emitter::default()
        };
        Some(self.convert(index, &system, around, emitter))
    }

    /// Completes an emitter that has its place and its emission. Returns it and its ribbon, as far as they show.
    fn convert(
        &mut self,
        index: usize,
        system: &System<'_>,
        around: Surroundings,
        mut emitter: Emitter,
    ) -> Vec<Emitter> {
        if self.conversions == CONVERSIONS_MAX {
            self.context.notes.add(format!("the systems past the first {CONVERSIONS_MAX} are left out"));
            return Vec::new();
        }
        self.conversions += 1;
        let life = limited(&system.life(), SECONDS, "the start lifetime", &mut self.context.notes);
        if life.most() < LIFE_SECONDS_MIN {
            self.context.notes.add("its particles have no lifetime, so it is left out");
            return Vec::new();
        }
        emitter.name = self.unused_name(self.systems[index].name);
        emitter.birth.life = life.value(PLAIN, system.cycle);
        note_what_is_left_out(system, &mut self.context.notes);
        shape::apply(system, self.prefab, &mut emitter, self.assets, self.context);
        motion::apply(system, &mut emitter, &mut self.context.notes);
        color::apply(system, &mut emitter, &mut self.context.notes);
        let half_width = renderer::apply(system, &mut emitter, self.assets, self.context);
        self.add_sort_bias(system, &mut emitter.draw);
        inherit_look(system, &mut emitter);
        self.add_light(system, &mut emitter);
        let trails = trails::convert(system, &emitter, half_width, self.assets, self.context);

        self.ancestors.push(index);
        for sub_emitter in sub_emitters::read(system.keys) {
            let children = self.sub_emitter(&sub_emitter, system, &emitter, half_width, around);
            emitter.children.extend(children.into_iter().flatten());
            self.notes_of(index);
        }
        self.ancestors.pop();

        let mut ribbon = None;
        match trails.map(|trails| self.sorted_and_named(system, trails)) {
            Some(Trails::BehindEach(trail)) => emitter.children.push(trail),
            Some(Trails::Ribbon(strip)) => ribbon = Some(strip),
            None => {}
        }
        let shows = emitter.draw.is_visible() || !emitter.children.is_empty();
        let is_apart = shows && ribbon.is_some();
        self.context.notes.add_if(is_apart, "a ribbon runs through particles of its own, which are as random again");
        shows.then_some(emitter).into_iter().chain(ribbon).collect()
    }

    /// Adds the particles' light to the effect, if they have one.
    fn add_light(&mut self, system: &System<'_>, emitter: &mut Emitter) {
        let Some(light) = lights::convert(system, self.prefab, &emitter.emit, &mut self.context.notes) else { return };
        if !emitter.draw.is_visible() {
            // Viewers get only the particles that are drawn, so these have a head of no height.
            emitter.draw.head = Facing::Camera;
            emitter.draw.scale.y = Range::fixed(0.0).into();
            emitter.draw.blend = Blend::Add;
        }
        self.context.lights.push(Light { emitter: Some(emitter.name.clone()), ..light });
    }

    fn sub_emitter(
        &mut self,
        entry: &SubEmitter,
        parent: &System<'_>,
        parent_emitter: &Emitter,
        half_width: f64,
        around: Surroundings,
    ) -> Option<Vec<Emitter>> {
        let notes = &mut self.context.notes;
        let Some(index) = self.systems.iter().position(|placed| placed.id == entry.id) else {
            notes.add("a sub-emitter that is not in the prefab is left out");
            return None;
        };
        let Some(when) = entry.when else {
            notes.add("a sub-emitter that waits for a trigger or a script is left out");
            return None;
        };
        if self.ancestors.contains(&index) || self.ancestors.len() == DEPTH_MAX {
            notes.add(format!("a sub-emitter of itself, or one past {DEPTH_MAX} levels, is left out"));
            return None;
        }
        let placed = &self.systems[index];
        let never_collides = when == When::Bounce && parent_emitter.motion.collision.is_none();
        if never_collides || !placed.placement.is_active || rounded(entry.probability) == 0.0 {
            return None;
        }

        let inherited = entry.inherited(parent, half_width, notes);
        let has_no_angle = inherited.look.angle && parent_emitter.draw.head == Facing::None;
        notes.add_if(has_no_angle, "a sub-emitter inherits no rotation from particles that are stretched or not drawn");
        let notes = self.notes_of(index);
        let system = System::read(placed, around, Some(inherited), notes);
        let emit = match when {
            When::Life => emission::own_emission(&system, notes)?,
            When::Death | When::Bounce => emission::emission_at(when, &system, notes)?,
        };
        let emit = Emit { enabled: emission::enabled_for(entry.probability), ..emit };
        Some(self.convert(index, &system, around, Emitter { emit, ..Emitter::default() }))
    }

    fn sorted_and_named(&mut self, system: &System<'_>, mut trails: Trails) -> Trails {
        let (Trails::BehindEach(emitter) | Trails::Ribbon(emitter)) = &mut trails;
        emitter.name = self.unused_name(&emitter.name);
        self.add_sort_bias(system, &mut emitter.draw);
        trails
    }

    /// Converts the sorting order and Sorting Fudge. Only the ranks of the orders count, so that any fit the format.
    fn add_sort_bias(&self, system: &System<'_>, draw: &mut Draw) {
        let rank = |order: SortingOrder| self.sorting_orders.range(..order).count() as f64;
        let steps = rank(SortingOrder::read(system.renderer)) - rank(SortingOrder::default());
        let bias = steps * ORDER_STEP_METRES - number(system.renderer, "m_SortingFudge", 0.0);
        draw.sort_bias = bounded(f64::from(draw.sort_bias) + bias);
    }

    /// Returns a name that no emitter has yet.
    fn unused_name(&mut self, original: &str) -> String {
        let stem = emitter_name(original);
        let mut name = stem.clone();
        let mut copy = 1;
        while !self.names.insert(name.to_lowercase()) {
            copy += 1;
            name = format!("{stem} {copy}");
        }
        name
    }
}

/// Makes a sub-emitter take its parent's look. Only a head has an angle.
fn inherit_look(system: &System<'_>, emitter: &mut Emitter) {
    emitter.birth.inherit_look = system.inherited.look;
    emitter.birth.inherit_look.angle &= emitter.draw.head != Facing::None;
}

/// Notes the settings and modules that have no counterpart.
fn note_what_is_left_out(system: &System<'_>, notes: &mut Notes) {
    notes.add_if(system.space == SimulationSpace::Custom, "a custom simulation space is the effect's own");
    notes.add_if(is_ticked(system.keys, "ringBufferMode", false), "the ring buffer mode is left out");
    notes.add_if(system.module("TriggerModule").is_some(), "the Triggers module is left out");
    notes.add_if(system.module("LifetimeByEmitterSpeedModule").is_some(), "the lifetime is that of an emitter at rest");
    if system.module("SubModule").is_some_and(|module| module.get("subEmitters").children.len() > ENTRIES_MAX) {
        notes.add(format!("the sub-emitters past the first {ENTRIES_MAX} are left out"));
    }
    let has_data = |module| is_ticked(module, "mode0", false) || is_ticked(module, "mode1", false);
    notes.add_if(system.module("CustomDataModule").is_some_and(has_data), "custom data for the shader is left out");
}
