//! Turns the effects that a command line names into a library.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use emberline_effects::pack::{Pack, is_pack};
use emberline_effects::{Effect, EffectError, Library, effect_file_named, suggestion};
use emberline_proto::v1::Spawn;
use emberline_sim::{Loopback, Options, Sender, Stage};

use crate::scale::Scale;

/// Says what an import could not carry over.
pub fn print_notes(file: &Path, notes: &[String]) {
    let lines =
        notes.iter().map(|note| format!("{}: note: {note}", file.display()).replace(char::is_control, " ") + "\n");
    eprint!("{}", lines.collect::<String>());
}

pub fn streamable(file: &Path, effect: Effect) -> Result<Effect, EffectError> {
    match emberline_sim::check(&effect) {
        Ok(()) => Ok(effect),
        Err(error) => Err(EffectError { file: file.into(), line: None, cause: error.to_string() }),
    }
}

/// One effect to play by itself.
#[derive(clap::Args)]
pub struct Chosen {
    /// A starter effect's name, an effect file, or a name in the pack that --library gives
    effect: String,
    /// The folder that the file's textures, and the effects that its scripts name, may lie in, or a pack [default: the file's folder]
    #[arg(long, value_name = "PATH")]
    library: Option<PathBuf>,
    /// Set one of its parameters; may be repeated
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = parameter)]
    parameters: Vec<(String, f32)>,
    #[command(flatten)]
    scale: Scale,
}

fn parameter(text: &str) -> Result<(String, f32), &'static str> {
    let parsed = text.split_once('=').and_then(|(name, value)| Some((name.into(), value.parse().ok()?)));
    parsed.ok_or("write a name, an equals sign and a number")
}

/// A library of one effect and what it needs, and the event that plays it at the origin.
pub struct Solo {
    pub library: Arc<Library>,
    pub spawn: Spawn,
}

impl Chosen {
    fn read(&self, path: &Path) -> Result<Effect> {
        let units = self.scale.units();
        let Some(root) = &self.library else {
            return Ok(Effect::read_scaled(path, path.parent().unwrap_or(Path::new("")), units)?);
        };
        let [file, root] = [path, root].map(|path| path.canonicalize().with_context(|| path.display().to_string()));
        let (file, root) = (file?, root?);
        ensure!(file.starts_with(&root), "{} is not inside {}", file.display(), root.display());
        Ok(Effect::read_scaled(&file, &root, units)?)
    }

    /// An effect with all that its scripts name: files of its folder, or else starter effects.
    fn library_for(&self, effect: Effect, file: Option<&Path>) -> Result<Library> {
        let root = self.library.as_deref().or(file.and_then(Path::parent));
        let (mut library, mut waiting, mut seen) =
            (Library::default(), Vec::new(), BTreeSet::from([effect.name().to_owned()]));
        waiting.push(effect);
        while let Some(effect) = waiting.pop() {
            let homes = effect.file().named_scripts().filter_map(|(_, script)| Some(script.rsplit_once(':')?.0));
            for name in effect.file().created_effects().chain(homes).filter(|name| seen.insert((*name).into())) {
                let inside = Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
                let beside = root.filter(|_| inside).and_then(|root| Some((effect_file_named(root, name)?, root)));
                match (beside, Library::starter_text(name)) {
                    (Some((file, root)), _) => waiting.push(Effect::read_scaled(&file, root, self.scale.units())?),
                    (None, Some(text)) => waiting.push(Effect::from_toml(name, text)?),
                    (None, None) => tracing::warn!(
                        "a script of {:?} names {name:?}, which is neither beside it nor a starter effect",
                        effect.name()
                    ),
                }
            }
            library.insert(effect);
        }
        Ok(library)
    }

    /// Where the files that `solo` was read from are. A starter effect has none.
    #[cfg(feature = "viewer")]
    pub fn paths_to_watch(&self, solo: &Solo) -> crate::watcher::Watched {
        use crate::watcher::{Reach, Watched};

        let file = Path::new(".").join(&self.effect);
        if let Some(pack) = self.library.as_deref().filter(|library| is_pack(library)) {
            return Watched::from([(pack.into(), Reach::Tree)]);
        }
        if !file.is_file() {
            return Watched::new();
        }
        let root = self.library.clone().unwrap_or_else(|| file.with_file_name(""));
        let mut watched = Watched::from([(file.clone(), Reach::Tree)]);
        // An import renames the textures that it finds, so their own paths are not known here.
        if emberline_effects::is_foreign(&file) {
            watched.insert((root.clone(), Reach::Nearby));
        }
        for effect in solo.library.names().filter_map(|name| solo.library.get(name)) {
            let own_file = if effect.name() == solo.spawn.effect { file.clone() } else { root.join(effect.name()) };
            let folder = own_file.with_file_name("");
            for texture in effect.texture_names() {
                watched.insert((folder.join(texture.replace('\\', "/")).with_file_name(""), Reach::Folder));
            }
            watched.insert((folder, Reach::Folder));
        }
        watched
    }

    fn solo(&self, name: &str, library: Library) -> Solo {
        let parameters = self
            .parameters
            .iter()
            .map(|(name, value)| emberline_proto::v1::Parameter { name: name.clone(), value: *value });
        Solo {
            library: Arc::new(library),
            spawn: Spawn { parameters: parameters.collect(), ..Spawn::new(1, name, [0.0; 3]) },
        }
    }

    pub fn load(&self) -> Result<Solo> {
        let (path, name) = (Path::new(&self.effect), self.effect.to_lowercase());
        if let Some(pack) = self.library.as_deref().filter(|library| is_pack(library)) {
            let mut library = Library::starter();
            library.mount(Pack::open(pack)?);
            print_notes(path, library.find(&name).map_err(anyhow::Error::msg)?.notes());
            return Ok(self.solo(&name, library));
        }
        ensure!(
            !is_pack(path),
            "{} is a pack; name one of its effects, and give the pack with --library",
            path.display()
        );
        let effect = match Library::starter_text(&name) {
            Some(text) if !path.is_file() => Effect::from_toml(&name, text)?,
            None if !path.is_file() && !name.contains(['.', '/', '\\']) => {
                bail!(
                    "{:?} is neither a file nor a starter effect; {}",
                    self.effect,
                    suggestion(&name, Library::starter_names())
                )
            }
            _ => streamable(path, self.read(path)?)?,
        };
        print_notes(path, effect.notes());
        let name = effect.name().to_owned();
        Ok(self.solo(&name, self.library_for(effect, path.is_file().then_some(path))?))
    }
}

impl Solo {
    /// A stage on which the effect has been spawned. Its first step makes frame 0.
    pub fn start(&self, seed: u64) -> Result<Loopback> {
        let mut stage = Stage::new(self.library.clone(), Options::default());
        stage.apply(&Sender::default(), &Spawn { seed: Some(seed), ..self.spawn.clone() }.into())?;
        Ok(Loopback::new(stage))
    }
}

/// The last frame that `inspect` and `preview` go to: an hour in.
pub const FRAME_MAX: i64 = 216_000;
