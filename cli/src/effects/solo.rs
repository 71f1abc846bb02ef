//! Loads one effect to play by itself, as `inspect` and `preview` do.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use emberline_effects::format::Color;
use emberline_effects::pack::{Pack, is_pack};
use emberline_effects::{Effect, Library, effect_file_named, suggestion};
use emberline_proto::v1;
use emberline_proto::v1::{Parameter, Spawn};
use emberline_sim::{Loopback, Options, Sender, Stage};

#[cfg(feature = "viewer")]
use super::loader::LibraryLoader;
use super::scale::ScaleFlags;
use super::vetting::{check_streamable, print_notes};
#[cfg(feature = "viewer")]
use super::watcher::{Reach, WatchedPaths};

/// The last frame that `inspect` and `preview` go to: an hour in, at 60 frames a second.
pub const FRAME_MAX: i64 = 216_000;

/// The arguments that choose one effect.
#[derive(clap::Args)]
pub struct SoloEffectFlags {
    /// A starter effect's name, an effect file, or a name in the pack that --library gives
    effect: String,
    /// The folder that the file's textures, and the effects that its scripts name, may lie in, or a pack [default: the
    /// file's folder]
    #[arg(long, value_name = "PATH")]
    library: Option<PathBuf>,
    /// Set one of the effect's parameters; may be repeated
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = parse_parameter)]
    parameters: Vec<Parameter>,
    #[command(flatten)]
    scale: ScaleFlags,
}

fn parse_parameter(text: &str) -> Result<Parameter, &'static str> {
    const ADVICE: &str = "write a name, an equals sign, and a number or a colour as #rrggbb";
    let (name, value) = text.split_once('=').ok_or(ADVICE)?;
    let name = name.into();
    if value.starts_with('#') {
        let Color([red, green, blue]) = value.to_owned().try_into().map_err(|_| ADVICE)?;
        return Ok(Parameter { name, value: 0.0, color: Some(v1::Color { red, green, blue }) });
    }
    Ok(Parameter { name, value: value.parse().map_err(|_| ADVICE)?, color: None })
}

/// One effect that is ready to play.
pub struct SoloEffect {
    /// A library of the effect and what it needs.
    pub library: Arc<Library>,
    /// The event that plays the effect at the origin.
    pub spawn: Spawn,
}

impl SoloEffect {
    /// A stage on which the effect has been spawned. Its first step makes frame 0.
    pub fn start(&self, seed: u64) -> Result<Loopback> {
        let mut stage = Stage::new(self.library.clone(), Options::default());
        let spawn = Spawn { seed: Some(seed), ..self.spawn.clone() };
        stage.apply(&Sender::default(), &spawn.into())?;
        Ok(Loopback::new(stage))
    }
}

impl SoloEffectFlags {
    /// Reads the effect, and prints what its import could not carry over.
    pub fn load(&self) -> Result<SoloEffect> {
        let path = Path::new(&self.effect);
        if let Some(pack) = self.pack() {
            let name = self.effect.to_lowercase();
            let mut library = Library::starter();
            library.mount(Pack::open(pack)?);
            print_notes(path, library.find(&name).map_err(anyhow::Error::msg)?.notes());
            return Ok(self.ready_to_play(&name, Arc::new(library)));
        }
        ensure!(
            !is_pack(path),
            "{} is a pack; name one of its effects, and give the pack with --library",
            path.display()
        );
        let effect = self.read_file_or_starter(path)?;
        print_notes(path, effect.notes());

        let name = effect.name().to_owned();
        let own_folder = if path.is_file() { path.parent() } else { None };
        let library = self.library_around(effect, self.library.as_deref().or(own_folder))?;
        Ok(self.ready_to_play(&name, Arc::new(library)))
    }

    /// The path that `--library` gives, if that is a pack.
    fn pack(&self) -> Option<&Path> {
        self.library.as_deref().filter(|library| is_pack(library))
    }

    /// The folder that the flags name in place of one effect, if they do. A starter effect wins over a folder of its name.
    #[cfg(feature = "viewer")]
    pub fn folder(&self) -> Option<&Path> {
        let path = Path::new(&self.effect);
        let names_effect = self.pack().is_some() || Library::starter_text(&self.effect).is_some();
        (path.is_dir() && !names_effect).then_some(path)
    }

    /// Reads every effect of a folder that can be used.
    #[cfg(feature = "viewer")]
    pub fn load_folder(&self, folder: &Path) -> Result<LibraryLoader> {
        LibraryLoader::read_what_is_usable(&[folder.into()], self.scale.units())
    }

    /// One effect of a library, with the parameters that the flags set.
    pub fn ready_to_play(&self, name: &str, library: Arc<Library>) -> SoloEffect {
        let spawn = Spawn { parameters: self.parameters.clone(), ..Spawn::new(1, name, [0.0; 3]) };
        SoloEffect { library, spawn }
    }

    /// A file wins over a starter effect of the same name.
    fn read_file_or_starter(&self, path: &Path) -> Result<Effect> {
        if !path.is_file() {
            let name = self.effect.to_lowercase();
            if let Some(text) = Library::starter_text(&name) {
                return Ok(Effect::from_toml(&name, text)?);
            }
            let looks_like_path = name.contains(['.', '/', '\\']);
            if !looks_like_path {
                let hint = suggestion(&name, Library::starter_names());
                bail!("{:?} is neither a file nor a starter effect; {hint}", self.effect);
            }
        }
        let effect = self.read_file(path)?;
        check_streamable(path, &effect)?;
        Ok(effect)
    }

    fn read_file(&self, path: &Path) -> Result<Effect> {
        let units = self.scale.units();
        let Some(root) = &self.library else {
            let own_folder = path.parent().unwrap_or(Path::new(""));
            return Ok(Effect::read_scaled(path, own_folder, units)?);
        };
        let file = path.canonicalize().with_context(|| path.display().to_string())?;
        let root = root.canonicalize().with_context(|| root.display().to_string())?;
        ensure!(file.starts_with(&root), "{} is not inside {}", file.display(), root.display());
        Ok(Effect::read_scaled(&file, &root, units)?)
    }

    /// A library of an effect and all that its scripts name, and all that theirs name.
    fn library_around(&self, effect: Effect, root: Option<&Path>) -> Result<Library> {
        let mut library = Library::default();
        let mut seen_names = BTreeSet::from([effect.name().to_owned()]);
        let mut waiting = vec![effect];
        while let Some(effect) = waiting.pop() {
            for name in effects_named_by(&effect) {
                if !seen_names.insert(name.into()) {
                    continue;
                }
                match self.read_named(name, root)? {
                    Some(named) => waiting.push(named),
                    None => tracing::warn!(
                        "a script of {:?} names {name:?}, which is neither beside it nor a starter effect",
                        effect.name()
                    ),
                }
            }
            library.insert(effect);
        }
        Ok(library)
    }

    /// The effect that a script names: a file under `root`, or else a starter effect.
    fn read_named(&self, name: &str, root: Option<&Path>) -> Result<Option<Effect>> {
        let stays_inside = Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
        if stays_inside
            && let Some(root) = root
            && let Some(file) = effect_file_named(root, name)
        {
            return Ok(Some(Effect::read_scaled(&file, root, self.scale.units())?));
        }
        let Some(text) = Library::starter_text(name) else { return Ok(None) };
        Ok(Some(Effect::from_toml(name, text)?))
    }

    /// Where the files that `solo` was read from are. A starter effect has none.
    #[cfg(feature = "viewer")]
    pub fn paths_to_watch(&self, solo: &SoloEffect) -> WatchedPaths {
        let mut watched = WatchedPaths::default();
        if let Some(pack) = self.pack() {
            watched.add(pack, Reach::Tree);
            return watched;
        }
        let file = Path::new(".").join(&self.effect);
        if !file.is_file() {
            return watched;
        }
        watched.add(&file, Reach::Tree);

        let root = self.library.clone().unwrap_or_else(|| file.with_file_name(""));
        // An import renames the textures that it finds, so their own paths are not known here.
        if emberline_effects::is_foreign(&file) {
            watched.add(&root, Reach::Nearby);
            watched.add_project_of(&file);
        }
        for effect in solo.library.names().filter_map(|name| solo.library.get(name)) {
            let own_file = if effect.name() == solo.spawn.effect { file.clone() } else { root.join(effect.name()) };
            let folder = own_file.with_file_name("");
            for texture in effect.texture_names() {
                let texture_file = folder.join(texture.replace('\\', "/"));
                watched.add(texture_file.with_file_name(""), Reach::Folder);
            }
            watched.add(folder, Reach::Folder);
        }
        watched
    }
}

/// The effects that an effect's scripts create, and those whose scripts they name as `effect:script`.
fn effects_named_by(effect: &Effect) -> impl Iterator<Item = &str> {
    let script_owners = effect.file().named_scripts().filter_map(|(_, script)| {
        let (owner, _) = script.rsplit_once(':')?;
        Some(owner)
    });
    effect.file().created_effects().chain(script_owners)
}
