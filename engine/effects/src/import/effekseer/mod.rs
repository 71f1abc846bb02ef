//! Effekseer's `.efkproj` and `.efkefc` files: a tree of nodes, each of which becomes an animated emitter.

mod container;
mod drawing;
mod fields;
mod meshes;
mod motion;
mod values;

use self::values::{FRAME, countable, range};
use super::Work;
use super::table::{Table, Unit};
use super::xml::Element;

const LIVE_MAX: f64 = 100_000.0;
const FRAMES_MAX: f64 = 216_000.0;
const NODES_MAX: usize = 4096;
/// A particle shows in the frame that its life ends in, and no later.
const LINGER_SECONDS: f64 = 0.001;

/// What holds for a whole file.
struct Project<'a> {
    root: &'a Element,
    /// Of the editor that saved it, as a decimal; 0 for the oldest.
    tool: f64,
    /// Its textures and blends are kept with each kind of drawing.
    is_ancient: bool,
    /// Births take their parent's place at their own moment.
    between_ticks: bool,
    metres: Unit,
}

/// A node's ancestors, the nearest last: how often each is born, how many at most, how long it lives, and how early it starts.
type Ancestry = Vec<[f64; 4]>;

/// The most that can have been born within any `frames`.
fn born_within(ancestry: &[[f64; 4]], frames: f64) -> f64 {
    let Some((&[every, total, _, early], above)) = ancestry.split_last() else { return 1.0 };
    let parent_life = above.last().map_or(f64::INFINITY, |parent| parent[2]);
    born_within(above, frames + parent_life) * total.min((frames.min(parent_life + 1.0) + early) / every + 1.0)
}

pub(super) fn import(file: &[u8], work: &mut Work<'_>) -> Result<Vec<Table>, String> {
    let (root, binary_version) =
        if file.starts_with(b"EFKE") { container::read(file)? } else { (Element::parse(file)?, None) };
    if !root.at("Root").exists() {
        return Err("it is no Effekseer project: it has no Root".into());
    }
    fn count(node: &Element) -> usize {
        node.at("Children").children.iter().map(|child| 1 + count(child)).sum()
    }
    if count(root.at("Root")) > NODES_MAX {
        return Err(format!("it is past the limit of {NODES_MAX} nodes"));
    }
    let digits: String = root.at("ToolVersion").text.chars().take_while(|c| c.is_ascii_digit() || *c == '.').collect();
    let project = Project {
        root: &root,
        tool: digits.split('.').take(2).collect::<Vec<_>>().join(".").parse().unwrap_or(0.0),
        is_ancient: root.number("Version", 0.0) < 3.0,
        between_ticks: binary_version.is_none_or(|version| version >= 1700),
        metres: Unit(work.units.metres_per_unit, false),
    };
    if root.at("Dynamic/Equations").children.iter().any(|equation| !equation.at("Code").text.is_empty()) {
        work.note("dynamic parameters are left out");
    }
    Ok(project.children(root.at("Root"), "", &mut Vec::new(), work))
}

impl Project<'_> {
    fn children(&self, parent: &Element, path: &str, ancestry: &mut Ancestry, work: &mut Work<'_>) -> Vec<Table> {
        let mut tables = Vec::new();
        for (at, node) in parent.at("Children").children.iter().enumerate() {
            let name: String = node.at("Name").text.chars().take(60).collect();
            let named = Table::new().unless("name", if name.is_empty() { "Node" } else { &name }, "Node").unless(
                "number",
                at as f64,
                tables.len() as f64,
            );
            tables.extend(self.node(node, named, (&format!("{path}{at}"), &name), ancestry, work));
        }
        tables
    }

    /// `None` if neither it nor anything below it is drawn.
    fn node(
        &self,
        node: &Element,
        mut table: Table,
        (path, name): (&str, &str),
        ancestry: &mut Ancestry,
        work: &mut Work<'_>,
    ) -> Option<Table> {
        let (common, is_root) = (node.at("CommonValues"), ancestry.is_empty());
        let frames = |key: &str, default: f64, least: f64| {
            range(common.at(key), default).map(|frames| frames.clamp(least, FRAMES_MAX))
        };
        let (life, every, first) = (
            frames("Life", 100.0, 1.0),
            frames("GenerationTime", 1.0, 1e-5),
            frames("GenerationTimeOffset", 0.0, -FRAMES_MAX),
        );
        let (total, is_mortal) =
            (countable(common.at("MaxGeneration"), 1.0).floor(), common.flag("RemoveWhenLifeIsExtinct", true));
        if total < 1.0 {
            return None;
        }
        ancestry.push([every[0], total, if is_mortal { life[1] } else { f64::INFINITY }, (-first[0]).max(0.0)]);
        let live = born_within(ancestry, ancestry[ancestry.len() - 1][2] + 1.0).min(LIVE_MAX).ceil();
        let children = self.children(node, &format!("{path}/"), ancestry, work);
        ancestry.pop();
        work.node = format!("{path} {name:?}");
        note_losses(node, work);
        let ends_with_children = common.flag("RemoveWhenAllChildrenAreRemoved", false);
        let is_drawn = node.flag("IsRendered", true) && node.choice("DrawingValues/Type", 2) != 0;
        if children.is_empty() && (!is_drawn || ends_with_children) {
            return None;
        }

        let bonds = ["Location", "Rotation", "Scale"].map(|part| common.choice(&format!("{part}EffectType"), 2));
        if is_root {
            table = table.maybe(
                "space",
                (!matches!(bonds[0], 1 | 5)).then_some(if bonds[1] < 2 { "anchored" } else { "local" }),
            );
        }
        let steps = Table::new().with("every", FRAME.range(every)).unless("first", FRAME.range(first), 0.0);
        let emit = if total == 1.0 && first == [0.0; 2] {
            Table::new().with("initial", 1.0)
        } else {
            Table::new().with("steps", steps)
        };
        let emit = emit
            .maybe("total", (total < 4e9 && (total > 1.0 || first != [0.0; 2])).then_some(total.min(1e7)))
            .maybe("max_live", (live > 1024.0).then_some(live));
        let mut animate = self.motion(node, work).unless(
            "aligned",
            node.flag("GenerationLocationValues/EffectsRotation", false),
            false,
        );
        let (draw, size) = self.drawing(node, is_drawn, &mut animate, work);
        let after = node.choice("RendererCommonValues/FadeOutType", 0) == 2;
        let fading = if after {
            node.number("RendererCommonValues/FadeOut/Frame", 1.0).clamp(0.0, FRAMES_MAX / 2.0) * FRAME.0
        } else {
            0.0
        };
        animate = animate
            .with("linger", if is_mortal { LINGER_SECONDS + fading } else { f64::INFINITY })
            .maybe(
                "inherit",
                (!is_root).then(|| self.inheritance(bonds, node.choice("RendererCommonValues/ColorInheritType", 0))),
            )
            .unless("ends_with_parent", common.flag("RemoveWhenParentIsRemoved", false), false)
            .unless("ends_with_children", ends_with_children, false)
            .with("fields", self.fields(node.at("LocationAbsValues"), work));
        let birth = Table::new()
            .unless("life", FRAME.range(life), 1.0)
            .maybe("size", is_drawn.then(|| (size * self.metres.0).clamp(1e-4, 1000.0)));
        let shape = self.shape(node.at("GenerationLocationValues"), work);
        table = table
            .with("emit", emit)
            .with("shape", shape)
            .with("birth", birth)
            .with("animate", animate)
            .with("draw", draw);
        table.children = children;
        Some(table)
    }

    fn inheritance(&self, bonds: [i32; 3], color: i32) -> Table {
        let bond = |mode| match mode {
            2 => "always",
            1 | 5 => "birth",
            _ => "never",
        };
        let table = ["position", "rotation", "scale"]
            .into_iter()
            .zip(bonds)
            .fold(Table::new(), |table, (key, mode)| table.unless(key, bond(mode), "always"));
        table
            .unless("color", bond(color), "never")
            .maybe("between_ticks", (!self.between_ticks && bonds.contains(&1)).then_some(false))
    }
}

/// What a node uses that has no counterpart.
fn note_losses(node: &Element, work: &mut Work<'_>) {
    let layers = node.at("AdvancedRendererCommonValuesValues");
    let enabled = |path: &str| layers.flag(&format!("{path}/Enabled"), false);
    let triggered =
        node.at("CommonValues/TriggerParam").children.iter().any(|trigger| !matches!(&*trigger.text, "" | "0"));
    let removed = node.flag("CommonValues/RemoveWhenParentIsRemoved", false)
        || node.flag("CommonValues/RemoveWhenAllChildrenAreRemoved", false);
    let depth = node.at("DepthValues");
    let losses = [
        (node.choice("SoundValues/Type", 0) != 0, "sound is left out"),
        (node.choice("CommonValues/LocationEffectType", 2) > 3, "steering towards the parent is left out"),
        (triggered, "triggers are left out"),
        (node.choice("CommonValues/LodParameter/MatchingLODs", 15) != 15, "levels of detail are left out"),
        (node.choice("KillRulesValues/Type", 0) != 0, "kill rules are left out"),
        (node.flag("CollisionsValues/IsEnabled", false), "collision is left out"),
        (node.flag("GpuParticles/Enabled", false), "GPU particles are left out"),
        (
            removed && node.choice("RendererCommonValues/FadeOutType", 0) == 2,
            "a particle that is removed early does not fade",
        ),
        (
            depth.number("DepthOffset", 0.0) != 0.0 || depth.number("SuppressionOfScalingByDepth", 1.0) != 1.0,
            "offsets and scaling by depth are left out",
        ),
        (
            ["AlphaTextureParam", "UVDistortionTextureParam", "BlendTextureParams"].into_iter().any(enabled),
            "further texture layers are left out",
        ),
        (enabled("AlphaCutoffParam"), "the alpha cutoff is left out"),
        (enabled("FalloffParam"), "the falloff by angle is left out"),
    ];
    losses.into_iter().filter(|loss| loss.0).for_each(|(_, loss)| work.note(loss));
}
