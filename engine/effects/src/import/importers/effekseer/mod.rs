//! Effekseer's `.efkproj` and `.efkefc` files: a tree of nodes, each of which becomes an animated emitter.
//!
//! # How it works
//! Both kinds of file hold the editor's tree: the first as XML, and the second compressed in a container. Each node has
//! groups of keys, and a file leaves out those that are at their defaults. Most groups have a selector, whose number
//! picks one of several alternatives:
//!
//! ```text
//! LocationValues/Type = 1                         position, velocity and acceleration
//! LocationValues/PVA/Velocity/Y/{Min,Max} = 0.1   units a frame, so animate.position.y.speed = 6
//! ```
//!
//! | group of a node | module |
//! | --- | --- |
//! | `CommonValues` | `timing`, `triggers`, `inheritance` |
//! | `LocationValues`, `RotationValues`, `ScalingValues` | `motion` |
//! | `LocationAbsValues` | `fields` |
//! | `GenerationLocationValues` | `shapes` |
//! | `DrawingValues` | `drawing`, `colors`, `ring`, `mesh` |
//! | `RendererCommonValues`, `AdvancedRendererCommonValuesValues`, `DepthValues` | `material`, `texture_window` |
//! | `CollisionsValues`, `KillRulesValues` | `obstacles` |
//! | `SoundValues` | `sound` |
//! | any value that names an equation | `dynamic` |
//! | any that has no counterpart | `losses` |

mod colors;
mod container;
mod drawing;
mod drawing_kind;
mod dynamic;
mod easing;
mod fcurve;
mod fields;
mod inheritance;
mod losses;
mod material;
mod mesh;
mod motion;
mod node;
mod obstacles;
mod project;
mod quantity;
mod ring;
mod schedule;
mod shapes;
mod sound;
mod texture_window;
mod timing;
mod triggers;
mod values;

use self::container::SavedProject;
use self::project::Project;
use crate::format::Emitter;
use crate::import::context::ImportContext;
use crate::import::descriptor::Importer;
use crate::import::syntax::xml;

pub(super) const IMPORTER: Importer = Importer {
    // What Effekseer exports for games lacks the editor's tree.
    compiled_extensions: &["efk", "efkpkg"],
    asset_extensions: &["efkmodel", "efkmat"],
    ..Importer::new("Effekseer", &["efkproj", "efkefc"], convert)
};

/// The most nodes in a project, which is the format's limit of emitters.
const NODES_MAX: usize = 4096;
/// The newest version of the editor whose files are understood.
const EDITOR_VERSION_NEWEST: f64 = 1.80;

fn convert(file: &[u8], context: &mut ImportContext<'_>) -> Result<Vec<Emitter>, String> {
    let mut saved = parse(file)?;
    context.files.wants_plain_mipmaps = true;
    dynamic::apply_equations(&mut saved.tree, context);
    let root_node = saved.tree.get("Root");
    if !root_node.exists() {
        return Err("it is no Effekseer project: it has no Root".into());
    }
    if node::descendant_count(root_node) > NODES_MAX {
        return Err(format!("it is past the limit of {NODES_MAX} nodes"));
    }
    let project = Project::new(&saved, context.units.metres_per_unit);
    let version = project.editor_version;
    if version > EDITOR_VERSION_NEWEST {
        context.notes.add(format!(
            "it is from Effekseer {version:.2}, and is read as {EDITOR_VERSION_NEWEST:.2}, the newest that is known"
        ));
    }
    losses::note_project_losses(&saved.tree, &mut context.notes);
    Ok(project.convert_children(root_node, node::Ancestry::ROOT, context))
}

/// Reads the editor's tree from either kind of file, which its first bytes tell apart.
fn parse(file: &[u8]) -> Result<SavedProject, String> {
    const ADVICE: &str = "use the .efkefc file that the editor saves";
    match file.first_chunk() {
        Some(b"EFKE") => container::parse(file),
        Some(b"SKFE") => Err(format!("it is an effect that Effekseer compiled for a game; {ADVICE}")),
        // A package is a zip archive.
        Some(b"PK\x03\x04") => Err(format!("it is an Effekseer package; import it into the editor, and {ADVICE}")),
        _ => Ok(SavedProject { tree: xml::parse(file)?, runtime_version: None }),
    }
}
