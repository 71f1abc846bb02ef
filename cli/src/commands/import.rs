//! `emberline import`: converts other tools' effects to TOML files, with their textures and models.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, anyhow, ensure};
use emberline_effects::{Effect, LibraryFolder, foreign_files};

use crate::effects::{ScaleFlags, check_streamable, print_notes};
use crate::files::write_whole;
use crate::process::output;

#[derive(clap::Args)]
pub struct Arguments {
    /// Effect files of other tools, or folders of them
    #[arg(required = true, value_name = "FILE")]
    paths: Vec<PathBuf>,
    /// The folder for the TOML files, and for their textures and models
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The folder that the files' textures may lie in [default: the folder given, or each file's own]
    #[arg(long, value_name = "DIR")]
    library: Option<PathBuf>,
    #[command(flatten)]
    scale: ScaleFlags,
    /// Replace TOML files, textures and models that differ from what the import writes
    #[arg(long)]
    force: bool,
}

/// Another tool's file that is to be imported.
struct ForeignFile {
    path: PathBuf,
    /// The folder of `--library`, or else the folder that was named, or else the file's own.
    library: Rc<LibraryFolder>,
    /// The name that its effect will have.
    effect_name: String,
}

/// A file that an import is about to write.
struct OutputFile<'a> {
    path: PathBuf,
    content: &'a [u8],
}

pub fn run(arguments: Arguments) -> Result<()> {
    let files = arguments.find_files()?;
    ensure!(!files.is_empty(), "there is no file of another tool to import");

    let mut first_path_by_name = BTreeMap::new();
    let mut faults = 0;
    for file in &files {
        let first_path = *first_path_by_name.entry(&file.effect_name).or_insert(&file.path);
        let outcome = if *first_path == file.path {
            arguments.convert(file)
        } else {
            Err(anyhow!(
                "{}: {} has the same name; import the folder that holds both",
                file.path.display(),
                first_path.display()
            ))
        };
        match outcome {
            Ok(toml_path) => output::line(toml_path.display())?,
            Err(error) => {
                eprintln!("{error:#}");
                faults += 1;
            }
        }
    }
    ensure!(faults == 0, "{faults} of {} files were not imported", files.len());
    Ok(())
}

impl Arguments {
    fn find_files(&self) -> Result<Vec<ForeignFile>> {
        let given_library = self.library.as_deref().map(canonical).transpose()?;
        let mut files = Vec::new();
        for named in &self.paths {
            let own_folder = if named.is_dir() { named } else { named.parent().unwrap_or(named) };
            let library = Rc::new(LibraryFolder::new(given_library.as_deref().unwrap_or(own_folder)));
            if named.is_dir() {
                for (path, effect_name) in foreign_files(named)? {
                    files.push(ForeignFile { path, library: library.clone(), effect_name });
                }
            } else {
                let effect_name = named.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
                files.push(ForeignFile { path: named.clone(), library, effect_name });
            }
        }
        Ok(files)
    }

    /// Imports one file, and returns the path of the TOML file that it wrote.
    fn convert(&self, file: &ForeignFile) -> Result<PathBuf> {
        let source = if self.library.is_some() { canonical(&file.path)? } else { file.path.clone() };
        let root = file.library.root();
        ensure!(source.starts_with(root), "{} is not inside {}", file.path.display(), root.display());
        let imported = file.library.import(&source, self.scale.units())?;
        let effect = Effect::of_import(&file.effect_name, &file.path, &imported)?;
        check_streamable(&file.path, &effect)?;

        let toml_path = self.out.join(format!("{}.toml", file.effect_name));
        let folder = toml_path.with_file_name("");
        let mut outputs: Vec<_> =
            imported.files.iter().map(|(name, content)| OutputFile { path: folder.join(name), content }).collect();
        // The TOML comes last, so that a daemon that watches the folder finds its files.
        outputs.push(OutputFile { path: toml_path.clone(), content: imported.toml.as_bytes() });
        self.write_all(&outputs)?;
        print_notes(&file.path, &imported.notes);
        Ok(toml_path)
    }

    /// Writes none of the files if any would replace an edited one without `--force`.
    fn write_all(&self, outputs: &[OutputFile<'_>]) -> Result<()> {
        for OutputFile { path, content } in outputs {
            let is_edited = std::fs::read(path).is_ok_and(|old| old != *content);
            ensure!(self.force || !is_edited, "{} exists and differs; add --force to replace it", path.display());
        }
        for OutputFile { path, content } in outputs {
            std::fs::create_dir_all(path.with_file_name("")).with_context(|| path.display().to_string())?;
            write_whole(path, |mut file| Ok(file.write_all(content)?))?;
        }
        Ok(())
    }
}

fn canonical(path: &Path) -> Result<PathBuf> {
    Path::new(".").join(path).canonicalize().with_context(|| path.display().to_string())
}
