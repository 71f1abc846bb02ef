//! Names what a project uses that has no counterpart: first the features that are known, and then any key that is left.

use super::super::Work;
use super::super::element::Element;
use super::colors;
use super::timing::Timing;

/// What only the editor and its preview use, among the keys of the project itself.
const EDITOR_GROUPS: &[&str] =
    &["Behavior", "StartFrame", "EndFrame", "IsLoop", "Recording", "Environment", "Option", "PostEffects"];
/// Each is read when a node uses it, or has a note for its nodes. Culling is the daemon's own.
const SHARED_GROUPS: &[&str] = &["ProceduralModel", "Dynamic", "LOD", "Culling"];
/// The importer reads each of these wherever Effekseer does. A file keeps them when the setting that needs them is off.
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
    "Wrap",
    "ViewingAngle",
];
/// The runtime never sees these. Only a material graph sees custom data, and that has a note of its own.
const UNPLAYED_KEYS: &[&str] = &["Center", "DrawnAs", "ScriptValues", "CustomData1", "CustomData2"];
/// The alternatives that a selector chooses between, as a name or as the end of one. Those that are not chosen stay in the file.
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

fn is_inert(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    // The flat spelling is `Outer_PVA`, or `Color_Fixed_LL` for a part of one.
    let is_alternative = |word: &str| ALTERNATIVES.iter().any(|alternative| word.ends_with(alternative));
    let is_listed = CONDITIONAL_KEYS.contains(&name) || UNPLAYED_KEYS.contains(&name);
    is_listed || name.eq_ignore_ascii_case("Children") || name.split('_').any(is_alternative)
}

/// The losses that are the whole file's.
pub(super) fn note_project(root: &Element, work: &mut Work<'_>) {
    let equations = &root.at("Dynamic/Equations").children;
    let has_equation = equations.iter().any(|equation| !equation.at("Code").text.is_empty());
    work.note_if(has_equation, "dynamic parameters are left out");
    work.note_if(root.choice("Global/RandomSeed", -1) >= 0, "its fixed random seed is left out; a spawn can give one");
    for group in EDITOR_GROUPS.iter().chain(SHARED_GROUPS).chain(&["Root/Name", "Root/IsRendered"]) {
        root.at(group).pass_over();
    }
    work.note_ignored(root, is_inert);
}

/// Notes a feature if it is turned on. Either way, its keys need no notes of their own.
fn note_feature(group: &Element, is_on: bool, loss: &str, work: &mut Work<'_>) {
    work.note_if(is_on, loss);
    group.pass_over();
}

pub(super) fn note_features(node: &Element, timing: &Timing, work: &mut Work<'_>) {
    let sound = node.at("SoundValues");
    note_feature(sound, sound.choice("Type", 0) != 0, "sound is left out", work);
    let common = node.at("CommonValues");
    let steers = common.choice("LocationEffectType", 2) > 3;
    note_feature(common.at("SteeringBehaviorParam"), steers, "steering towards the parent is left out", work);
    work.note_if(timing.has_triggers, "triggers are left out");
    let levels = common.at("LodParameter");
    note_feature(levels, levels.choice("MatchingLODs", 15) != 15, "levels of detail are left out", work);
    let rules = node.at("KillRulesValues");
    note_feature(rules, rules.choice("Type", 0) != 0, "kill rules are left out", work);
    let collision = node.at("CollisionsValues");
    let switches = ["IsEnabled", "IsGroundCollisionEnabled", "IsSceneCollisionEnabled"];
    note_feature(collision, switches.iter().any(|switch| collision.flag(switch, false)), "collision is left out", work);
    let gpu = node.at("GpuParticles");
    note_feature(gpu, gpu.flag("Enabled", false), "GPU particles are left out", work);

    let ends_early = timing.ends_with_parent || timing.ends_with_children;
    let fades_after_life = colors::fade(node, "FadeOut").is_some_and(|fade| fade.after_life);
    work.note_if(ends_early && fades_after_life, "a particle that is removed early does not fade");

    let depth = node.at("DepthValues");
    for switch in ["IsScaleChangedDependingOnDepthOffset", "IsDepthOffsetChangedDependingOnParticleScale"] {
        depth.at(switch).pass_over();
    }
    let offset = depth.number("DepthOffset", 0.0);
    let suppression = depth.number("SuppressionOfScalingByDepth", 1.0);
    work.note_if(offset != 0.0 || suppression != 1.0, "offsets and scaling by depth are left out");

    let advanced = [
        ("AlphaTextureParam", "further texture layers are left out"),
        ("UVDistortionTextureParam", "further texture layers are left out"),
        ("BlendTextureParams", "further texture layers are left out"),
        ("AlphaCutoffParam", "the alpha cutoff is left out"),
        ("FalloffParam", "the falloff by angle is left out"),
    ];
    for (name, loss) in advanced {
        let group = node.at("AdvancedRendererCommonValuesValues").at(name);
        note_feature(group, group.flag("Enabled", false), loss, work);
    }
}

/// Comes last, when all that the importer understands of the node has been read.
pub(super) fn note_keys(node: &Element, is_drawn: bool, work: &mut Work<'_>) {
    if !is_drawn {
        for group in ["DrawingValues", "RendererCommonValues", "AdvancedRendererCommonValuesValues", "DepthValues"] {
            node.at(group).pass_over();
        }
    }
    work.note_ignored(node, is_inert);
}
