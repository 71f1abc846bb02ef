//! The targets for effect files: the project's own format, and those that it imports.

use emberline_effects::format::{Emit, Emitter};
use emberline_effects::{Effect, Library};
use emberline_proto::v1::Spawn;
use emberline_sim::{Loopback, Options, Sender, Stage};

use crate::samples;
use crate::sampling::sample;
use crate::scratch::save;

/// An effect with animated properties, a field, a ring, a strip and a child, which widens the starter effects' seeds.
pub(crate) const ANIMATED: &str = "version = 1
[[emitter]]
emit.steps.every = 0.02
shape.arc = { radius = [1, 2], places = 4 }
animate = { rotation.y.speed = [1, 9], size = { start = 0.1, end = 2 }, fields = [{ type = 'vortex', strength = 1 }] }
draw = { texture = 'solid', head = 'fixed', ring.outer.speed = 2 }
[[emitter.child]]
emit.rate = 90
animate = { window.x.speed = 1, inherit.position = 'birth' }
draw = { texture = 'solid', strip.widths = [0, 1, 2] }";

/// The number of ticks for which an effect is played. Short runs let the fuzzer try more inputs.
const TICKS_PLAYED: usize = 6;

/// Whether emitters are quick to play. An effect may fairly ask for millions of particles, which would only be slow.
fn are_small(emitters: &[Emitter]) -> bool {
    emitters.iter().all(|emitter| {
        // The stage bounds an emitter that sets no cap.
        let is_uncapped = emitter.emit.max_live == Emit::default().max_live;
        let has_few_particles = emitter.emit.max_live <= 2048 || is_uncapped;
        has_few_particles && emitter.copies.len() < 4 && are_small(&emitter.children)
    })
}

/// Returns whether an effect passes the simulation's checks. One that does must also play, and its frames decode.
fn check_and_play(effect: Effect) -> bool {
    if emberline_sim::check(&effect).is_err() {
        return false;
    }
    if are_small(&effect.file().emitters) {
        play(effect);
    }
    true
}

fn play(effect: Effect) {
    let spawn = Spawn::new(1, effect.name(), [0.0; 3]);
    let mut library = Library::default();
    library.insert(effect);
    let options = Options { particles_max: 5000, emitters_max: 50, instances_max: 50, ..Options::default() };
    let mut stream = Loopback::new(Stage::new(library.into(), options));

    // The stage's limits may refuse the spawn, which is no fault.
    _ = stream.stage.apply(&Sender::default(), &spawn.into());
    for _ in 0..TICKS_PLAYED {
        stream.step().expect("the daemon's own frame decodes");
    }
    sample(stream.replica());
}

/// Imports and plays another tool's file, whose format the name's extension gives.
pub(crate) fn import(name: &str, input: &[u8]) -> bool {
    Effect::read(&save(name, input)).is_ok_and(check_and_play)
}

/// Reads an effect in the project's own format.
pub(crate) fn toml(input: &[u8]) -> bool {
    Effect::from_toml("x", &String::from_utf8_lossy(input)).is_ok_and(check_and_play)
}

pub(crate) fn toml_seeds() -> Vec<Vec<u8>> {
    let starter_texts = Library::starter_names().filter_map(Library::starter_text);
    starter_texts.chain([ANIMATED]).map(Into::into).collect()
}

/// Reads an Effekseer project.
pub(crate) fn efkproj(input: &[u8]) -> bool {
    import("x.efkproj", input)
}

pub(crate) fn efkproj_seeds() -> Vec<Vec<u8>> {
    vec![samples::effekseer().into()]
}

/// Reads an Effekseer effect, taking the input both as the container and as the tree within it.
pub(crate) fn efkefc(input: &[u8]) -> bool {
    let is_valid_container = import("x.efkefc", &[b"EFKE", input].concat());
    let is_valid_tree = import("x.efkefc", &samples::efkefc(input));
    is_valid_container || is_valid_tree
}

pub(crate) fn efkefc_seeds() -> Vec<Vec<u8>> {
    vec![samples::edit_tree(&samples::effekseer())]
}

/// Reads an Effekseer model, through a project that both draws it and spawns particles on it.
pub(crate) fn efkmodel(input: &[u8]) -> bool {
    save("x.efkmodel", input);
    let settings = "DrawingValues/Type=5 DrawingValues/Model/Model=x.efkmodel \
        GenerationLocationValues/Type=2 GenerationLocationValues/Model/Model=x.efkmodel";
    import_node(settings)
}

/// Reads an Effekseer material, as that of a sprite.
pub(crate) fn efkmat(input: &[u8]) -> bool {
    save("x.efkmat", input);
    import_node("RendererCommonValues/Material=128 RendererCommonValues/MaterialFile/Path=x.efkmat")
}

pub(crate) fn efkmat_seeds() -> Vec<Vec<u8>> {
    vec![samples::tinting_graph()]
}

/// Imports and plays a project of one node, which names the file that is under test.
fn import_node(settings: &str) -> bool {
    let project = samples::efkproj(&[samples::node(settings, &[])]);
    import_without_notes("x.efkproj", project.as_bytes())
}

/// Imports and plays a file that names another, whose faults are only notes.
pub(crate) fn import_without_notes(name: &str, content: &[u8]) -> bool {
    let Ok(effect) = Effect::read(&save(name, content)) else { return false };

    // An effect that was imported with notes does not count as accepted, but must still play.
    let has_no_notes = effect.notes().is_empty();
    let is_valid = check_and_play(effect);
    has_no_notes && is_valid
}

pub(crate) fn efkmodel_seeds() -> Vec<Vec<u8>> {
    vec![samples::efkmodel()]
}

/// Reads a libGDX particle effect.
pub(crate) fn libgdx(input: &[u8]) -> bool {
    import("x.p", input)
}

pub(crate) fn libgdx_seeds() -> Vec<Vec<u8>> {
    vec![samples::libgdx().into()]
}

/// Reads a Particle Designer effect, in each of its two formats.
pub(crate) fn designer(input: &[u8]) -> bool {
    let is_valid_plist = import("x.plist", input);
    let is_valid_pex = import("x.pex", input);
    is_valid_plist || is_valid_pex
}

pub(crate) fn designer_seeds() -> Vec<Vec<u8>> {
    vec![samples::plist("gravityx=1 radialAcceleration=2").into(), samples::pex("emitterType=1 maxRadius=9").into()]
}
