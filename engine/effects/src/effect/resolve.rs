//! Finds each texture, model, font and sound that an effect file names, and checks what the file asks of it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bytes::Bytes;
use emberline_fonts::Font;
use emberline_proto::limits;

use crate::assets::{AssetFolder, ModelFile, SoundFile, Texture, is_sound};
use crate::error::Fault;
use crate::format::{Blend, Draw, EffectFile, Emitter, Material, Model, Shape};
use crate::material::{self, Drawable};
use crate::text::suggestion;

/// The largest font. It may pass the limit of an asset, since only pages of its glyphs travel.
const FONT_BYTES_MAX: usize = 48 << 20;

/// The place that holds the files that an effect names. Built-in textures and models are found with any.
#[derive(Clone, Copy)]
pub(crate) enum AssetSource<'a> {
    /// The effect can name no files.
    BuiltInOnly,
    /// The files are read from a folder, and checked.
    Folder(AssetFolder<'a>),
    /// The files come from a pack, by name. They were checked when they were baked.
    Baked(&'a BTreeMap<String, Bytes>),
}

/// Returns whether a name is that of a file. No built-in texture or model has a dot in its name.
pub(super) fn is_file_name(name: &str) -> bool {
    name.contains('.')
}

impl AssetSource<'_> {
    fn texture(self, name: &str) -> Result<Texture, String> {
        match self {
            Self::Folder(folder) if is_file_name(name) => Texture::read(&folder, name),
            Self::Baked(files) if is_file_name(name) => Ok(Texture::new(baked_file(files, name)?, Texture::ONE_CELL)),
            _ => Texture::built_in(name),
        }
    }

    fn model(self, name: &str) -> Result<ModelFile, String> {
        match self {
            Self::Folder(folder) if is_file_name(name) => ModelFile::read(&folder, name),
            Self::Baked(files) if is_file_name(name) => ModelFile::from_baked_glb(baked_file(files, name)?),
            _ => ModelFile::built_in(name),
        }
    }

    fn font(self, name: &str) -> Result<Arc<Font>, String> {
        if is_file_name(name) {
            return Font::new(self.file(name, FONT_BYTES_MAX)?).map(Arc::new);
        }
        let found = Font::built_in().find(|(built_in, _)| built_in.eq_ignore_ascii_case(name));
        found.map(|(_, font)| font.clone()).ok_or_else(|| {
            let hint = suggestion(name, Font::built_in().map(|(built_in, _)| built_in));
            format!("it is not built in (a file's name ends in .ttf or .otf); {hint}")
        })
    }

    /// Returns a file as it is.
    fn file(self, name: &str, bytes_max: usize) -> Result<Bytes, String> {
        match self {
            Self::BuiltInOnly => Err("this effect has no folder".into()),
            Self::Folder(folder) => Ok(folder.read_up_to(name, bytes_max)?.content.into()),
            Self::Baked(files) => baked_file(files, name),
        }
    }
}

fn baked_file(files: &BTreeMap<String, Bytes>, name: &str) -> Result<Bytes, String> {
    files.get(name).cloned().ok_or_else(|| format!("the pack lacks {name:?}"))
}

/// Finds each texture that a file names, once.
pub(super) fn textures(file: &EffectFile, source: AssetSource<'_>) -> Result<BTreeMap<String, Texture>, Fault> {
    let mut textures = BTreeMap::new();
    for (path, emitter) in file.all_emitters() {
        let draw = &emitter.draw;
        add_texture(&draw.texture, format!("{path}.draw.texture"), source, &mut textures)?;
        let grid = draw.grid.unwrap_or(textures[&draw.texture].grid);
        if grid == Texture::ONE_CELL && has_flipbook(draw) {
            let cause = "flipbook needs a texture with several cells; give their columns and rows as draw.grid".into();
            return Err(Fault { path: format!("{path}.draw.flipbook"), cause });
        }
    }
    for named in file.paints() {
        add_texture(named.texture, format!("{}.texture", named.path), source, &mut textures)?;
    }
    if let Some(foam) = &file.foam {
        add_texture(&foam.wake_texture, "foam.wake_texture".into(), source, &mut textures)?;
    }
    for (path, material, _) in all_materials(file) {
        for (key, name) in material.named_textures() {
            add_texture(name, format!("{path}.{key}"), source, &mut textures)?;
        }
    }
    Ok(textures)
}

/// Returns every material of a file with its path, and as much of its drawable as decides whether it is sound.
fn all_materials(file: &EffectFile) -> Vec<(String, &Material, Drawable)> {
    let mut materials = Vec::new();
    for (path, Emitter { draw, .. }) in file.all_emitters() {
        materials.push((
            format!("{path}.draw.material"),
            &*draw.material,
            Drawable::of_particles(draw, Texture::ONE_CELL),
        ));
    }
    for named in file.paints() {
        let drawable = Drawable::of_paint(named.paint, named.paint.blend.unwrap_or(Blend::Alpha), false);
        materials.push((format!("{}.material", named.path), &*named.paint.material, drawable));
    }
    materials
}

/// Checks that each of a file's materials makes a graph that viewers accept.
pub(super) fn check_materials(file: &EffectFile, textures: &BTreeMap<String, Texture>) -> Result<(), Fault> {
    for (path, material, drawable) in all_materials(file) {
        let within_file =
            |fault: Fault| Fault { path: [&path, fault.path.as_str()].join(".").trim_end_matches('.').into(), ..fault };
        material::graph(material, drawable, |name| textures[name].hash).map_err(within_file)?;
    }
    Ok(())
}

/// Adds the texture that the key at `path` names, unless it has been found before.
fn add_texture(
    name: &str,
    path: String,
    source: AssetSource<'_>,
    textures: &mut BTreeMap<String, Texture>,
) -> Result<(), Fault> {
    if !textures.contains_key(name) {
        let texture = source.texture(name).map_err(|cause| Fault { path, cause })?;
        textures.insert(name.into(), texture);
    }
    Ok(())
}

fn has_flipbook(draw: &Draw) -> bool {
    !draw.flipbook.is_empty() || draw.tail.as_ref().is_some_and(|tail| !tail.flipbook.is_empty())
}

/// Returns the name of the model that an emitter spawns particles on.
pub(super) fn surface_name(emitter: &Emitter) -> Option<&String> {
    match &emitter.shape {
        Shape::Surface { mesh, .. } => Some(mesh),
        _ => None,
    }
}

/// Finds each font that a file names, once.
pub(super) fn fonts(file: &EffectFile, source: AssetSource<'_>) -> Result<BTreeMap<String, Arc<Font>>, Fault> {
    let mut fonts = BTreeMap::new();
    for (index, text) in file.texts.iter().enumerate() {
        for name in text.fonts() {
            if !fonts.contains_key(name) {
                let key = if *name == text.font { "font" } else { "fallback_fonts" };
                let fault =
                    |cause| Fault { path: format!("text.{index}.{key}"), cause: format!("font {name:?}: {cause}") };
                fonts.insert(name.clone(), source.font(name).map_err(fault)?);
            }
        }
    }
    Ok(fonts)
}

/// Finds each sound file that a file names. One that cannot be used is only noted, since a viewer's host may have it.
pub(super) fn sounds(
    file: &EffectFile,
    source: AssetSource<'_>,
    notes: &mut Vec<String>,
) -> BTreeMap<String, SoundFile> {
    let names: BTreeSet<_> = file.named_sounds().filter(|name| is_sound(name)).collect();
    let mut sounds = BTreeMap::new();
    for name in names {
        match source.file(name, limits::ASSET_BYTES_MAX).and_then(SoundFile::new) {
            Ok(sound) => _ = sounds.insert(name.clone(), sound),
            Err(cause) => notes.push(format!("the sound {name:?} is silent: {cause}")),
        }
    }
    sounds
}

/// Finds each model that a file names, once.
pub(super) fn models(file: &EffectFile, source: AssetSource<'_>) -> Result<BTreeMap<String, ModelFile>, Fault> {
    let mut models = BTreeMap::new();
    for (path, name) in named_models(file) {
        if !models.contains_key(name) {
            let model =
                source.model(name).map_err(|cause| Fault { path, cause: format!("model {name:?}: {cause}") })?;
            models.insert(name.clone(), model);
        }
    }
    if let Some(table) = &file.model
        && let Some(name) = &table.file
    {
        check_clips(table, &models[name])?;
    }
    Ok(models)
}

/// Returns the key's path and the model's name for each model that a file names.
fn named_models(file: &EffectFile) -> Vec<(String, &String)> {
    let mut named = Vec::new();
    if let Some(name) = file.model.as_ref().and_then(|table| table.file.as_ref()) {
        named.push(("model.file".to_owned(), name));
    }
    for (path, emitter) in file.all_emitters() {
        if let Some(name) = &emitter.draw.mesh {
            named.push((format!("{path}.draw.mesh"), name));
        }
        if let Some(name) = surface_name(emitter) {
            named.push((format!("{path}.shape"), name));
        }
    }
    named
}

/// Checks that a model has each clip that the `model` table names, and each frame that a hook waits for.
fn check_clips(table: &Model, model_file: &ModelFile) -> Result<(), Fault> {
    if let Some(clip_name) = &table.clip {
        model_file.clip(clip_name).map_err(|cause| Fault { path: "model.clip".into(), cause })?;
    }
    for (clip_name, hooks) in &table.hooks {
        let path = format!("model.hooks.{clip_name}");
        let clip_index = model_file.clip(clip_name).map_err(|cause| Fault { path: path.clone(), cause })?;
        let clip_seconds = model_file.model.clips[clip_index].seconds;
        let last_frame = (clip_seconds * f64::from(table.frame_rate)).round() as u32;
        if let Some(index) = hooks.iter().position(|hook| hook.frame.is_some_and(|frame| frame > last_frame)) {
            let cause = format!("frame is past the clip's last, {last_frame}");
            return Err(Fault { path: format!("{path}.{index}.frame"), cause });
        }
    }
    Ok(())
}
