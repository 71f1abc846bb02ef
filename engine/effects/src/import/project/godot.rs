//! The layout of a Godot project.

use std::path::Path;

use super::engine::{Engine, Glance, NestedFile};

pub(crate) const GODOT: Engine = Engine {
    name: "Godot",
    is_project,
    // Godot's cache is `.godot`, which is passed over as every hidden folder is.
    cache_folders: &[],
    asset_extensions: &["import", "uid", "gdshader", "res", "mesh", "material", "obj"],
    has_outside_packages: false,
    sidecar_extensions: &["import", "uid"],
    self_naming_extensions: &["tscn", "tres"],
    find_id: find_uid,
    find_second_id: find_cache_id,
    glance,
};

/// The nodes that are particle systems. The last three are Godot 3's, whose scenes must be told why they cannot play.
const PARTICLE_NODES: [&str; 7] = [
    "GPUParticles3D",
    "GPUParticles2D",
    "CPUParticles3D",
    "CPUParticles2D",
    "Particles",
    "Particles2D",
    "CPUParticles",
];

fn is_project(folder: &Path) -> bool {
    folder.join("project.godot").is_file()
}

/// Returns the id that a file gives to itself or to the file beside it, such as `uid://c4kx1`.
fn find_uid(text: &str) -> Option<&str> {
    // A scene may have no id of its own, and those of the files that it uses must not be taken for one.
    let own_part = if text.starts_with("[gd_") { text.lines().next()? } else { text };
    let start = own_part.find("uid://")?;
    own_part[start..].split(['"', '\r', '\n']).next()
}

/// Returns the first path of a file that the editor has imported into its cache, without its extensions. A scene names
/// a texture by this, as `res://.godot/imported/fire.png-2d6c…`, once an artist has made the texture unique.
pub(crate) fn find_cache_id(text: &str) -> Option<&str> {
    let path = text[text.find("res://.godot/imported/")?..].split('"').next()?;
    let hash_start = path.rfind('-')?;
    let extensions_start = hash_start + path[hash_start..].find('.')?;
    Some(&path[..extensions_start])
}

fn glance(text: &str) -> Glance {
    let mut glance = Glance { may_have_particles: !text.contains("[gd_"), nested: Vec::new() };
    for line in text.lines().filter(|line| line.starts_with('[')) {
        let Some(class) = attribute(line, "type") else { continue };
        if line.starts_with("[node ") {
            glance.may_have_particles |= PARTICLE_NODES.contains(&class);
        } else if line.starts_with("[gd_resource ") {
            glance.may_have_particles |= class == "ParticleProcessMaterial";
        } else if line.starts_with("[ext_resource ") && class == "PackedScene" {
            glance.nested.extend(instanced_scene(line, text));
        }
    }
    glance
}

/// Returns the scene that a heading names, if a node is a copy of it. One that is only given to a script is not.
fn instanced_scene(heading: &str, text: &str) -> Option<NestedFile> {
    let path = attribute(heading, "path")?;
    let instance = format!("instance=ExtResource(\"{}\")", attribute(heading, "id")?);
    let is_text_scene = path.ends_with(".tscn");
    (is_text_scene && text.contains(&instance)).then(|| NestedFile {
        id: attribute(heading, "uid").map(String::from),
        path: Some(path.strip_prefix("res:/").unwrap_or(path).into()),
    })
}

/// Returns the quoted value of a key in a section's heading, such as `[node name="Fire" type="GPUParticles3D"]`.
fn attribute<'a>(heading: &'a str, key: &str) -> Option<&'a str> {
    let (_, after_key) = heading.split_once(&format!(" {key}=\""))?;
    after_key.split('"').next()
}
