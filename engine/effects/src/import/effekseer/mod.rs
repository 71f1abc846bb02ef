//! Effekseer's `.efkproj` and `.efkefc` files: a tree of nodes, each of which becomes an animated emitter.

mod colors;
mod container;
mod drawing;
mod fcurve;
mod fields;
mod meshes;
mod motion;
mod ring;
mod shapes;
mod timing;
mod values;

use self::timing::Timing;
use super::element::Element;
use super::unit::{Unit, rounded};
use super::{Work, emitter_name, emitter_number, xml};
use crate::format::{Animation, Birth, Bond, Draw, Emitter, Facing, Inheritance, Space};

const NODES_MAX: usize = 4096;
/// The newest version of the editor whose files are understood.
const TOOL_NEWEST: f64 = 1.80;

/// What holds for a whole file.
struct Project<'a> {
    root: &'a Element,
    /// The version of the editor that saved it, as a decimal; 0 for the oldest.
    tool: f64,
    /// Its textures and blends are kept with each kind of drawing.
    is_ancient: bool,
    /// Births take their parent's place at their own moment.
    between_ticks: bool,
    metres: Unit,
}

pub(super) fn import(file: &[u8], work: &mut Work<'_>) -> Result<Vec<Emitter>, String> {
    let (root, binary_version) =
        if file.starts_with(b"EFKE") { container::read(file)? } else { (xml::parse(file)?, None) };
    if !root.at("Root").exists() {
        return Err("it is no Effekseer project: it has no Root".into());
    }
    if descendants(root.at("Root")) > NODES_MAX {
        return Err(format!("it is past the limit of {NODES_MAX} nodes"));
    }
    let project = Project {
        root: &root,
        tool: tool_version(&root.at("ToolVersion").text),
        is_ancient: root.number("Version", 0.0) < 3.0,
        between_ticks: binary_version.is_none_or(|version| version >= 1700),
        metres: Unit::scaled(work.units.metres_per_unit),
    };
    if project.tool > TOOL_NEWEST {
        let tool = project.tool;
        work.note(format!("it is from Effekseer {tool:.2}, and is read as {TOOL_NEWEST:.2}, the newest that is known"));
    }
    let equations = &root.at("Dynamic/Equations").children;
    let has_equation = equations.iter().any(|equation| !equation.at("Code").text.is_empty());
    work.note_if(has_equation, "dynamic parameters are left out");
    Ok(project.children(root.at("Root"), "", work))
}

fn descendants(node: &Element) -> usize {
    node.at("Children").children.iter().map(|child| 1 + descendants(child)).sum()
}

/// `1.70e` is 1.7, and `1.80.5` is 1.8.
fn tool_version(text: &str) -> f64 {
    let digits: String = text.chars().take_while(|c| c.is_ascii_digit() || *c == '.').collect();
    digits.split('.').take(2).collect::<Vec<_>>().join(".").parse().unwrap_or(0.0)
}

/// How a node takes a part of its parent's state. The modes from 4 steer towards the parent.
fn bond(mode: i32) -> Bond {
    match mode {
        2 => Bond::Always,
        1 | 5 => Bond::Birth,
        _ => Bond::Never,
    }
}

/// A root node's parent is the effect itself.
fn space([location, rotation, _]: [i32; 3]) -> Space {
    match bond(location) {
        Bond::Birth => Space::World,
        _ if rotation < 2 => Space::Anchored,
        _ => Space::Local,
    }
}

impl Project<'_> {
    /// `prefix` is the parent's index path with a slash, or nothing for the root.
    fn children(&self, parent: &Element, prefix: &str, work: &mut Work<'_>) -> Vec<Emitter> {
        let mut emitters = Vec::new();
        for (index, node) in parent.at("Children").children.iter().enumerate() {
            if let Some(emitter) = self.node(node, &format!("{prefix}{index}"), work) {
                emitters.push(Emitter { number: emitter_number(index, emitters.len()), ..emitter });
            }
        }
        emitters
    }

    /// `None` if neither it nor anything below it is drawn.
    fn node(&self, node: &Element, path: &str, work: &mut Work<'_>) -> Option<Emitter> {
        let timing = Timing::of(node)?;
        let children = self.children(node, &format!("{path}/"), work);
        let name = emitter_name(&node.at("Name").text);
        work.node = format!("{path} {name:?}");
        note_losses(node, &timing, work);
        let is_drawn = node.flag("IsRendered", true) && node.choice("DrawingValues/Type", drawing::SPRITE) != 0;
        if children.is_empty() && (!is_drawn || timing.ends_with_children) {
            return None;
        }

        let mut animate = Animation {
            // A hidden node still passes its colour on to its children.
            color: self.color(node, is_drawn),
            fade_in: colors::fade(node, "FadeIn"),
            fade_out: colors::fade(node, "FadeOut"),
            aligned: node.flag("GenerationLocationValues/EffectsRotation", false),
            ends_with_parent: timing.ends_with_parent,
            ends_with_children: timing.ends_with_children,
            ..self.motion(node, work)
        };
        animate.linger = timing.linger(animate.fade_out);
        let mut birth = Birth { life: timing.life.into(), ..Birth::default() };
        let mut draw = Draw { head: Facing::None, ..Draw::default() };
        if is_drawn {
            let drawing = self.drawing(node, work);
            birth.size = rounded((drawing.size * self.metres.factor).clamp(1e-4, 1000.0)).into();
            animate.window = drawing.window;
            animate.cells = drawing.cells;
            draw = drawing.draw;
        }
        animate.fields = self.fields(node.at("LocationAbsValues"), work);

        let is_root = !path.contains('/');
        let modes = ["Location", "Rotation", "Scale"];
        let modes = modes.map(|part| node.choice(&format!("CommonValues/{part}EffectType"), 2));
        if !is_root {
            animate.inherit = self.inheritance(node, modes);
        }
        Some(Emitter {
            // The editor gives this name to every new node.
            name: if name == "Node" { String::new() } else { name },
            space: if is_root { space(modes) } else { Space::World },
            emit: timing.emit,
            shape: self.shape(node.at("GenerationLocationValues"), work),
            birth,
            animate: Some(Box::new(animate)),
            draw,
            children,
            ..Emitter::default()
        })
    }

    fn inheritance(&self, node: &Element, modes: [i32; 3]) -> Inheritance {
        let [position, rotation, scale] = modes.map(bond);
        let color = bond(node.choice("RendererCommonValues/ColorInheritType", 0));
        let freezes = modes.contains(&1);
        Inheritance { position, rotation, scale, color, between_ticks: self.between_ticks || !freezes }
    }
}

/// What a node uses that has no counterpart.
fn note_losses(node: &Element, timing: &Timing, work: &mut Work<'_>) {
    work.note_if(node.choice("SoundValues/Type", 0) != 0, "sound is left out");
    work.note_if(node.choice("CommonValues/LocationEffectType", 2) > 3, "steering towards the parent is left out");
    work.note_if(timing.has_triggers, "triggers are left out");
    work.note_if(node.choice("CommonValues/LodParameter/MatchingLODs", 15) != 15, "levels of detail are left out");
    work.note_if(node.choice("KillRulesValues/Type", 0) != 0, "kill rules are left out");
    let switches = ["IsEnabled", "IsGroundCollisionEnabled", "IsSceneCollisionEnabled"];
    let collides = switches.iter().any(|switch| node.at("CollisionsValues").flag(switch, false));
    work.note_if(collides, "collision is left out");
    work.note_if(node.flag("GpuParticles/Enabled", false), "GPU particles are left out");

    let ends_early = timing.ends_with_parent || timing.ends_with_children;
    let fades_after_life = colors::fade(node, "FadeOut").is_some_and(|fade| fade.after_life);
    work.note_if(ends_early && fades_after_life, "a particle that is removed early does not fade");

    let depth = node.at("DepthValues");
    let uses_depth = depth.number("DepthOffset", 0.0) != 0.0 || depth.number("SuppressionOfScalingByDepth", 1.0) != 1.0;
    work.note_if(uses_depth, "offsets and scaling by depth are left out");

    let is_enabled = |group: &str| node.at("AdvancedRendererCommonValuesValues").at(group).flag("Enabled", false);
    let layers = ["AlphaTextureParam", "UVDistortionTextureParam", "BlendTextureParams"].map(is_enabled);
    work.note_if(layers.contains(&true), "further texture layers are left out");
    work.note_if(is_enabled("AlphaCutoffParam"), "the alpha cutoff is left out");
    work.note_if(is_enabled("FalloffParam"), "the falloff by angle is left out");
}
