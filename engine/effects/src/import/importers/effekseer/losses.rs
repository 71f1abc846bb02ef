//! Names what a project uses that has no counterpart: first the features that are known, and then any key that is left.

use super::colors;
use super::inheritance::{FIRST_STEERING_MODE, Modes};
use super::timing::Timing;
use crate::import::notes::Notes;
use crate::import::syntax::Element;

/// The groups of the project itself that only the editor and its preview use.
const EDITOR_GROUPS: &[&str] = &[
    "Behavior",
    "StartFrame",
    "EndFrame",
    "IsLoop",
    "Recording",
    "Environment",
    "Option",
    "PostEffects",
    "Root/Name",
    "Root/IsRendered",
];
/// The groups of the project that are read when a node uses them, or have a note for their nodes. Culling is the
/// daemon's own.
const SHARED_GROUPS: &[&str] = &["ProceduralModel", "Dynamic", "LOD", "Culling"];
/// The groups of a node that do nothing unless it is drawn.
const DRAWING_GROUPS: &[&str] =
    &["DrawingValues", "RendererCommonValues", "AdvancedRendererCommonValuesValues", "DepthValues"];
/// The keys that the importer reads wherever Effekseer does. A file keeps them when the setting that needs them is off.
const CONDITIONAL_KEYS: &[&str] = &[
    "StartSpeed",
    "EndSpeed",
    "TypeX",
    "TypeY",
    "TypeZ",
    "RandomGroupX",
    "RandomGroupY",
    "RandomGroupZ",
    "ColorSpace",
    "ColorTexture",
    "AlphaBlend",
    "DistortionIntensity",
    "EmissiveScaling",
    "Filter",
    "Filter2",
    "Wrap2",
    "NormalTexture",
    "Wrap",
    "ViewingAngle",
];
/// The keys that the runtime never sees.
const UNPLAYED_KEYS: &[&str] = &["Center", "DrawnAs", "ScriptValues"];
/// The keys that a file has only to ask for the strips of versions before 1.70, which are the ones that an import makes.
const OLDER_STRIP_KEYS: &[&str] = &["TrailSmoothing", "TrailTimeSource"];
/// The alternatives that a selector chooses between, as a name or as the end of one. Those that are not chosen stay in
/// the file.
const ALTERNATIVES: &[&str] = &[
    "Fixed",
    "Random",
    "PVA",
    "Easing",
    "FCurve",
    "Gradient",
    "NurbsCurve",
    "ViewOffset",
    "Point",
    "Sphere",
    "Circle",
    "Line",
    "Model",
    "Sprite",
    "Ribbon",
    "Stripe",
    "Ring",
    "Track",
    "Crescent",
    "UVAnimation",
    "UVScroll",
    "Turbulence",
    "Force",
    "Vortex",
    "Gravity",
    "Tube",
    "Cone",
    "FadeIn",
    "FadeOut",
    "Middle",
    "MaterialFile",
];

/// The seed of a project that draws a new one for each play.
const NO_SEED: i32 = -1;
/// The mask of a node that shows at all four levels of detail.
const ALL_LEVELS_OF_DETAIL: i32 = 0b1111;

/// Returns whether a key that the importer did not look up does nothing in Effekseer either.
fn is_inert(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let is_listed = [CONDITIONAL_KEYS, UNPLAYED_KEYS, OLDER_STRIP_KEYS].iter().any(|keys| keys.contains(&name));
    // The runtime sees only the parts of custom data that a material's graph reads.
    let is_custom_data = path.contains("/CustomData");
    // Each child has its own keys noted.
    let is_child_list = name.eq_ignore_ascii_case("Children");
    // The flat spelling is `Outer_PVA`, or `Color_Fixed_LL` for a part of one.
    let is_alternative = name.split('_').any(|word| ALTERNATIVES.iter().any(|alternative| word.ends_with(alternative)));
    is_listed || is_custom_data || is_child_list || is_alternative
}

/// Notes the losses that are the whole file's.
pub(super) fn note_project_losses(tree: &Element, notes: &mut Notes) {
    let has_seed = tree.choice("Global/RandomSeed", NO_SEED) >= 0;
    notes.add_if(has_seed, "its fixed random seed is left out; a spawn can give one");
    for group in EDITOR_GROUPS.iter().chain(SHARED_GROUPS) {
        tree.get(group).mark_all_read();
    }
    notes.add_ignored_keys(tree, is_inert);
}

/// Notes each feature of a node that is switched on and has no counterpart.
pub(super) fn note_lost_features(node: &Element, timing: &Timing, notes: &mut Notes) {
    let steering = node.get("CommonValues/SteeringBehaviorParam");
    let steers = Modes::read(node).location >= FIRST_STEERING_MODE;
    note_feature(steering, steers, "steering towards the parent is left out", notes);

    let levels = node.get("CommonValues/LodParameter");
    let has_levels = levels.choice("MatchingLODs", ALL_LEVELS_OF_DETAIL) != ALL_LEVELS_OF_DETAIL;
    note_feature(levels, has_levels, "levels of detail are left out", notes);

    let gpu_particles = node.get("GpuParticles");
    note_feature(gpu_particles, gpu_particles.flag("Enabled", false), "GPU particles are left out", notes);

    let may_end_early = timing.ends_with_parent || timing.ends_with_children;
    let fades_after_life = colors::fade(node, "FadeOut").is_some_and(|fade| fade.after_life);
    notes.add_if(may_end_early && fades_after_life, "a particle that is removed early does not fade");
}

/// Notes a feature if it is switched on. Either way, the keys of its group need no notes of their own.
fn note_feature(group: &Element, is_on: bool, loss: &str, notes: &mut Notes) {
    notes.add_if(is_on, loss);
    group.mark_all_read();
}

/// Notes the keys of a node that are left. This comes last, when all that the importer understands of it has been read.
pub(super) fn note_ignored_keys(node: &Element, is_drawn: bool, notes: &mut Notes) {
    if !is_drawn {
        for group in DRAWING_GROUPS {
            node.get(group).mark_all_read();
        }
    }
    notes.add_ignored_keys(node, is_inert);
}
