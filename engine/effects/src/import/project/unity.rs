//! The layout of a Unity project.

use std::path::Path;

use super::engine::{Engine, Glance, NestedFile};

pub(crate) const UNITY: Engine = Engine {
    name: "Unity",
    is_project,
    cache_folders: &["Library", "Logs", "Temp", "UserSettings", "obj"],
    asset_extensions: &["meta", "mat", "asset", "shader", "shadergraph", "fbx", "obj"],
    has_outside_packages: true,
    sidecar_extensions: &["meta"],
    self_naming_extensions: &[],
    find_id: find_guid,
    find_second_id: |_| None,
    glance,
};

/// The start of a `ParticleSystem` in a prefab: 198 is the number of its class.
const PARTICLE_SYSTEM_HEADER: &str = "--- !u!198 ";
/// The key that names the prefab which an instance copies.
const SOURCE_KEY: &str = "m_SourcePrefab:";

fn is_project(folder: &Path) -> bool {
    folder.join("ProjectSettings").is_dir() && folder.join("Assets").is_dir()
}

/// Returns the first GUID in a text.
fn find_guid(text: &str) -> Option<&str> {
    let (_, after_key) = text.split_once("guid:")?;
    let value = after_key.trim_start_matches([' ', '\t', '\r', '\n', '"', '\'']);
    value.split(|character: char| !character.is_ascii_hexdigit()).next()
}

fn glance(text: &str) -> Glance {
    let is_yaml = text.trim_start().starts_with("%YAML");
    let references = text.split(SOURCE_KEY).skip(1).filter_map(|after_key| after_key.split('}').next());
    Glance {
        may_have_particles: !is_yaml || text.contains(PARTICLE_SYSTEM_HEADER),
        nested: references.filter_map(find_guid).map(|guid| NestedFile { id: Some(guid.into()), path: None }).collect(),
    }
}
