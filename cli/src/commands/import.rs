//! `emberline import`

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use emberline_effects::{Effect, foreign_files, import};

use crate::recordings::write_whole;
use crate::scale::Scale;
use crate::{effects, output};

#[derive(clap::Args)]
pub struct Arguments {
    /// Effekseer (.efkproj, .efkefc), libGDX (.p or any other name), Cocos (.plist) or Starling (.pex) files, or folders of them
    #[arg(required = true, value_name = "FILE")]
    paths: Vec<PathBuf>,
    /// The folder for the TOML files, and for their textures and models
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The folder that the files' textures may lie in [default: the folder given, or each file's own]
    #[arg(long, value_name = "DIR")]
    library: Option<PathBuf>,
    #[command(flatten)]
    scale: Scale,
    /// Replace TOML files, textures and models that differ from what the import writes
    #[arg(long)]
    force: bool,
}

impl Arguments {
    /// Converts `file`, which was found from the folder `found_in`, to `target`.
    fn convert(&self, file: &Path, found_in: &Path, name: &str, target: &Path) -> Result<()> {
        let whole = |path: &Path| Path::new(".").join(path).canonicalize().with_context(|| path.display().to_string());
        let (inner, root) = match &self.library {
            Some(root) => (whole(file)?, whole(root)?),
            None => (file.into(), found_in.into()),
        };
        ensure!(inner.starts_with(&root), "{} is not inside {}", file.display(), root.display());
        let imported = import(&inner, &root, self.scale.units())?;
        effects::streamable(file, Effect::of_import(name, file, &imported)?)?;
        // The TOML comes last, so that a daemon that watches the folder finds its files.
        let assets = imported.files.iter().map(|(name, content)| (target.with_file_name("").join(name), &content[..]));
        let files: Vec<_> = assets.chain([(target.into(), imported.toml.as_bytes())]).collect();
        for (path, content) in &files {
            let is_edited = std::fs::read(path).is_ok_and(|old| old != *content);
            ensure!(self.force || !is_edited, "{} exists and differs; add --force to replace it", path.display());
        }
        for (path, content) in files {
            std::fs::create_dir_all(path.with_file_name("")).with_context(|| path.display().to_string())?;
            write_whole(&path, |mut file| Ok(file.write_all(content)?))?;
        }
        effects::print_notes(file, &imported.notes);
        Ok(())
    }
}

pub fn run(arguments: Arguments) -> Result<()> {
    let mut found = Vec::new();
    for path in &arguments.paths {
        match path.is_dir() {
            true => found.extend(foreign_files(path)?.into_iter().map(|(file, name)| (file, path.as_path(), name))),
            false => found.push((
                path.clone(),
                path.parent().unwrap_or(path),
                path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase(),
            )),
        }
    }
    ensure!(!found.is_empty(), "there is no file of another tool to import");
    let (mut firsts, mut faults) = (BTreeMap::new(), 0);
    for (file, found_in, name) in &found {
        let (target, first) = (arguments.out.join(format!("{name}.toml")), *firsts.entry(name).or_insert(file));
        let converted = match first == file {
            true => arguments.convert(file, found_in, name, &target),
            false => Err(anyhow::anyhow!(
                "{}: {} has the same name; import the folder that holds both",
                file.display(),
                first.display()
            )),
        };
        match converted {
            Ok(()) => output::line(target.display())?,
            Err(error) => {
                eprintln!("{error:#}");
                faults += 1;
            }
        }
    }
    ensure!(faults == 0, "{faults} of {} files were not imported", found.len());
    Ok(())
}
