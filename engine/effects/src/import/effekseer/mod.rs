//! Effekseer's `.efkproj` and `.efkefc` files: a tree of nodes, each of which becomes an animated emitter.

mod colors;
mod container;
mod drawing;
mod fcurve;
mod fields;
mod losses;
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
const ASK_FOR_SOURCE: &str = "use the .efkefc file that the editor saves";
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
    let (root, binary_version) = match file.first_chunk() {
        Some(b"EFKE") => container::read(file)?,
        Some(b"SKFE") => return Err(format!("it is an effect that Effekseer compiled for a game; {ASK_FOR_SOURCE}")),
        Some(b"PK\x03\x04") => {
            return Err(format!("it is an Effekseer package; import it into the editor, and {ASK_FOR_SOURCE}"));
        }
        _ => (xml::parse(file)?, None),
    };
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
    losses::note_project(&root, work);
    Ok(project.children(root.at("Root"), "", work))
}

/// A node's children. Their list does not count as read, so that a search for the node's ignored keys stops at it.
fn nodes_of(node: &Element) -> &[Element] {
    let list = node.children.iter().find(|child| child.name.eq_ignore_ascii_case("Children"));
    list.map_or(&[], |list| &list.children)
}

fn descendants(node: &Element) -> usize {
    nodes_of(node).iter().map(|child| 1 + descendants(child)).sum()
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
        for (index, node) in nodes_of(parent).iter().enumerate() {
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
        losses::note_features(node, &timing, work);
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
        let shape = self.shape(node.at("GenerationLocationValues"), work);
        losses::note_keys(node, is_drawn, work);
        Some(Emitter {
            // The editor gives this name to every new node.
            name: if name == "Node" { String::new() } else { name },
            space: if is_root { space(modes) } else { Space::World },
            emit: timing.emit,
            shape,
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
