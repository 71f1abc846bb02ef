//! What an effect file names: textures, scripts and other effects.
//!
//! A name comes with the path of its key, such as `ribbon.0.draw.texture`, so that an error can point at its line.

use super::{EffectFile, Emitter, Entry, Paint};

/// The `draw` table of a drawable other than an emitter.
pub(crate) struct NamedPaint<'a> {
    /// The table's path.
    pub(crate) path: String,
    pub(crate) paint: &'a Paint,
    /// The name of its texture, which may be its family's default.
    pub(crate) texture: &'a str,
}

impl EffectFile {
    /// Returns every emitter with its path, such as `emitter.0.child.2`. A parent comes before its children.
    pub(crate) fn all_emitters(&self) -> Vec<(String, &Emitter)> {
        fn gather<'a>(emitters: &'a [Emitter], list_path: &str, found: &mut Vec<(String, &'a Emitter)>) {
            for (index, emitter) in emitters.iter().enumerate() {
                found.push((format!("{list_path}.{index}"), emitter));
                gather(&emitter.children, &format!("{list_path}.{index}.child"), found);
            }
        }
        let mut found = Vec::new();
        gather(&self.emitters, "emitter", &mut found);
        found
    }

    /// Returns the `draw` table of each drawable other than an emitter.
    pub(crate) fn paints(&self) -> Vec<NamedPaint<'_>> {
        let mut paints = Vec::new();
        let mut add = |path: String, paint, texture| paints.push(NamedPaint { path, paint, texture });
        for (index, ribbon) in self.ribbons.iter().enumerate() {
            add(format!("ribbon.{index}.draw"), &ribbon.draw, ribbon.texture());
        }
        for (index, beam) in self.beams.iter().enumerate() {
            add(format!("beam.{index}.draw"), &beam.draw, beam.texture());
        }
        for (index, decal) in self.decals.iter().enumerate() {
            add(format!("decal.{index}.draw"), &decal.draw, decal.texture());
        }
        if let Some(footprints) = &self.footprints {
            add("footprints.draw".into(), &footprints.draw, footprints.texture());
        }
        if let Some(foam) = &self.foam {
            add("foam.draw".into(), &foam.draw, foam.texture());
        }
        paints
    }

    /// Returns the key's path and the script's name for each script that the file names.
    pub fn named_scripts(&self) -> impl Iterator<Item = (String, &str)> {
        let mut scripts = Vec::new();
        if let Some(script) = &self.default_script {
            scripts.push(("default_script".into(), script.as_str()));
        }
        for (kind, rows) in self.owner.iter().flat_map(|owner| &owner.triggers) {
            for (_threshold, script) in rows {
                scripts.push((format!("owner.triggers.{kind}"), script.as_str()));
            }
        }
        for (path, entry) in self.entries() {
            if let Some(call) = &entry.call {
                scripts.push((format!("{path}.call"), call.script.as_str()));
            }
        }
        scripts.into_iter()
    }

    /// Returns the name of each effect that the file's scripts create.
    pub fn created_effects(&self) -> impl Iterator<Item = &str> {
        let creates = self.entries().flat_map(|(_, entry)| entry.create.iter().chain(&entry.blocking_create));
        creates.map(|create| create.effect.as_str())
    }

    /// Returns the name of each sound that the file's hooks and its owner's table give.
    pub(crate) fn named_sounds(&self) -> impl Iterator<Item = &String> {
        let of_hooks = self.entries().filter_map(|(_, entry)| entry.sound.as_ref()).map(|sound| &sound.name);
        of_hooks.chain(self.owner.iter().flat_map(|owner| owner.sounds.values()))
    }

    /// Returns the name of each model that the file's scripts put in place of a mesh.
    pub(crate) fn replacement_models(&self) -> impl Iterator<Item = &str> {
        let replacements = self.entries().filter_map(|(_, entry)| entry.replace.as_ref());
        // An empty name brings the node's own mesh back.
        replacements.map(|replace| replace.mesh.as_str()).filter(|name| !name.is_empty())
    }

    /// Returns the name of each effect that the file's scripts create, call into or take a model from.
    pub fn needed_effects(&self) -> impl Iterator<Item = &str> {
        let scripts_elsewhere = self.named_scripts().filter_map(|(_, script)| script.rsplit_once(':'));
        let called_effects = scripts_elsewhere.map(|(effect, _script)| effect);
        self.created_effects().chain(called_effects).chain(self.replacement_models())
    }

    /// Returns each entry of each script, and of each clip's hooks, with its path.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (String, &Entry)> {
        let scripts = self.scripts.iter().flat_map(|(name, entries)| with_paths("scripts", name, entries));
        let clips = self.model.iter().flat_map(|model| &model.hooks);
        scripts.chain(clips.flat_map(|(clip, entries)| with_paths("model.hooks", clip, entries)))
    }
}

/// Gives each entry of the list `table.name` its path.
fn with_paths<'a>(table: &'a str, name: &'a str, entries: &'a [Entry]) -> impl Iterator<Item = (String, &'a Entry)> {
    entries.iter().enumerate().map(move |(index, entry)| (format!("{table}.{name}.{index}"), entry))
}
