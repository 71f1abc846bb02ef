//! Turns the effects that a command line names into a library.

use std::path::{Path, PathBuf};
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

/// One effect to play by itself.
#[derive(clap::Args)]
pub struct Chosen {
    /// A starter effect's name, or an effect file
    effect: String,
    /// The folder that the file's textures may lie in [default: the file's own]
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

/// A library of one effect, and the event that plays it at the origin.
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
        let mut library = Library::default();
        library.insert(effect);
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
