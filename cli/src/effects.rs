//! Turns the effects that a command line names into a library.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use emberline_effects::{Effect, EffectError, Library, effect_files, suggestion};
use emberline_proto::v1::Spawn;
use emberline_sim::{Loopback, Options, Sender, Stage};

/// Reads files and folders, and prints each file's fault. Fails after all are read, if any had one.
pub fn read_all(paths: &[PathBuf]) -> Result<Vec<Effect>> {
    let (mut effects, mut faults) = (Vec::new(), 0);
    for read in paths.iter().flat_map(|path| effect_files(path)) {
        match read.and_then(|(file, effect)| streamable(&file, effect)) {
            Ok(effect) => effects.push(effect),
            Err(error) => {
                eprintln!("{error}");
                faults += 1;
            }
        }
    }
    if faults > 0 {
        bail!("{faults} of {} effect files cannot be used", faults + effects.len());
    }
    Ok(effects)
}

fn streamable(file: &Path, effect: Effect) -> Result<Effect, EffectError> {
    match emberline_sim::check(&effect) {
        Ok(()) => Ok(effect),
        Err(error) => Err(EffectError { file: file.into(), line: None, cause: error.to_string() }),
    }
}

/// The starter effects with these, which may replace some. What a script names and the library lacks is warned of.
pub fn library_with(effects: Vec<Effect>) -> Library {
    let (mut library, names): (_, Vec<_>) =
        (Library::starter(), effects.iter().map(|effect| effect.name().to_owned()).collect());
    effects.into_iter().for_each(|effect| library.insert(effect));
    for effect in names.iter().filter_map(|name| library.get(name)) {
        effect.file().doubts().iter().for_each(|doubt| tracing::warn!("in {:?}, {doubt}", effect.name()));
        for missing in library.missing_from(effect) {
            tracing::warn!("a script of {:?} will skip a hook: {missing}", effect.name());
        }
    }
    library
}

/// One effect to play by itself.
#[derive(clap::Args)]
pub struct Chosen {
    /// A starter effect's name, or an effect file
    effect: String,
    /// The folder that the file's textures, and the effects that its scripts name, may lie in [default: the file's own]
    #[arg(long, value_name = "DIR")]
    library: Option<PathBuf>,
    /// Set one of its parameters; may be repeated
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = parameter)]
    parameters: Vec<(String, f32)>,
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
        let Some(root) = &self.library else { return Ok(Effect::read(path)?) };
        let [file, root] = [path, root].map(|path| path.canonicalize().with_context(|| path.display().to_string()));
        let (file, root) = (file?, root?);
        ensure!(file.starts_with(&root), "{} is not inside {}", file.display(), root.display());
        Ok(Effect::read_within(&file, &root)?)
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
                let beside = root
                    .filter(|_| inside)
                    .map(|root| (root.join(format!("{name}.toml")), root))
                    .filter(|(file, _)| file.is_file());
                match (beside, Library::starter_text(name)) {
                    (Some((file, root)), _) => waiting.push(Effect::read_within(&file, root)?),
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

    /// The folders of the files that `solo` was read from. A starter effect has none.
    #[cfg(feature = "viewer")]
    pub fn folders(&self, solo: &Solo) -> BTreeSet<PathBuf> {
        let Some(file) = Some(Path::new(&self.effect)).filter(|file| file.is_file()) else { return BTreeSet::new() };
        let root = Path::new(".").join(self.library.as_deref().or(file.parent()).unwrap_or(file));
        let mut files = vec![Path::new(".").join(file)];
        for effect in solo.library.names().filter_map(|name| solo.library.get(name)) {
            let own = if effect.name() == solo.spawn.effect { files[0].clone() } else { root.join(effect.name()) };
            files.extend(effect.texture_names().map(|name| own.with_file_name("").join(name.replace('\\', "/"))));
            files.push(own);
        }
        // A link can be replaced, and so can what it leads to.
        let targets: Vec<_> = files.iter().filter_map(|file| file.canonicalize().ok()).collect();
        files.iter().chain(&targets).filter_map(|file| file.parent()?.canonicalize().ok()).collect()
    }

    pub fn load(&self) -> Result<Solo> {
        let (path, name) = (Path::new(&self.effect), self.effect.to_lowercase());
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
        let parameters = self
            .parameters
            .iter()
            .map(|(name, value)| emberline_proto::v1::Parameter { name: name.clone(), value: *value });
        let spawn = Spawn { parameters: parameters.collect(), ..Spawn::new(1, effect.name(), [0.0; 3]) };
        let library = self.library_for(effect, path.is_file().then_some(path))?;
        Ok(Solo { library: Arc::new(library), spawn })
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
