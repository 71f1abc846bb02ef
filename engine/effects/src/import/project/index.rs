//! What is known of one project's files: which has each id, and which hold particles.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use super::engine::{Engine, Glance, NestedFile};
use crate::assets::AssetFolder;
use crate::import::syntax::FILE_BYTES_MAX;
use crate::text::{decode_leniently, has_extension, read_head};

/// The most files and folders that are looked at for ids, nearest first. The limit also ends a loop of links.
const ENTRIES_MAX: usize = 2_000_000;
/// The most prefabs or scenes that are looked into for the particles of one.
const NESTED_FILES_MAX: usize = 10_000;

/// One project of a game engine.
pub(crate) struct Project {
    engine: &'static Engine,
    /// The project's folder, which every path here is from.
    folder: PathBuf,
    /// The folder that no path may leave: the project's own, or the library's if packages may lie beside the project.
    bound: PathBuf,
    paths_by_id: OnceLock<BTreeMap<String, String>>,
    glances_by_path: Mutex<BTreeMap<String, Glance>>,
}

impl Project {
    /// Both folders must be canonical.
    pub(super) fn new(engine: &'static Engine, folder: &Path, library: &Path) -> Self {
        let may_use_library = engine.has_outside_packages && folder.starts_with(library);
        Self {
            engine,
            folder: folder.into(),
            bound: if may_use_library { library.into() } else { folder.into() },
            paths_by_id: OnceLock::new(),
            glances_by_path: Mutex::default(),
        }
    }

    /// Returns the place where the project's files are read from.
    pub(crate) fn assets(&self) -> AssetFolder<'_> {
        AssetFolder::of_project(&self.folder, &self.bound)
    }

    /// Returns the path of the file that has an id. The first call walks the project.
    pub(crate) fn path_of_id(&self, id: &str) -> Option<&str> {
        self.paths_by_id.get_or_init(|| self.find_ids()).get(id).map(String::as_str)
    }

    /// Returns whether a prefab or a scene has particles, of its own or in one that is nested in it.
    pub(crate) fn holds_particles(&self, path: &str) -> bool {
        // A file that cannot be read may be an effect, whose error must be shown.
        let Some(own) = self.glance_at(path) else { return true };
        let mut waiting = vec![(path.to_owned(), own)];
        let mut seen = BTreeSet::from([path.to_owned()]);
        while let Some((path, glance)) = waiting.pop() {
            if glance.may_have_particles {
                return true;
            }
            for nested_path in glance.nested.iter().filter_map(|nested| self.path_of_nested(nested, &path)) {
                // A model can be nested as a prefab is, and has no particles.
                let is_same_kind = Path::new(&nested_path).extension() == Path::new(&path).extension();
                if is_same_kind
                    && seen.len() < NESTED_FILES_MAX
                    && seen.insert(nested_path.clone())
                    && let Some(nested_glance) = self.glance_at(&nested_path)
                {
                    waiting.push((nested_path, nested_glance));
                }
            }
        }
        false
    }

    /// Returns the path from the project's folder to a file, with forward slashes.
    pub(super) fn path_to(&self, file: &Path) -> String {
        let shared_parts = self.folder.iter().zip(file).take_while(|(own, other)| own == other).count();
        let steps_up = self.folder.iter().skip(shared_parts).map(|_| "..".into());
        let steps_down = file.iter().skip(shared_parts).map(|part| part.to_string_lossy());
        steps_up.chain(steps_down).collect::<Vec<_>>().join("/")
    }

    fn glance_at(&self, path: &str) -> Option<Glance> {
        let mut glances = self.glances_by_path.lock().unwrap_or_else(PoisonError::into_inner);
        if !glances.contains_key(path) {
            let file = self.assets().read_up_to(path, FILE_BYTES_MAX).ok()?;
            glances.insert(path.into(), (self.engine.glance)(&decode_leniently(&file.content)));
        }
        glances.get(path).cloned()
    }

    fn path_of_nested(&self, nested: &NestedFile, holder_path: &str) -> Option<String> {
        if let Some(path) = nested.id.as_deref().and_then(|id| self.path_of_id(id)) {
            return Some(path.into());
        }
        let written = nested.path.as_deref()?;
        match written.strip_prefix('/') {
            Some(from_project) => Some(from_project.into()),
            None => Some(Path::new(holder_path).with_file_name(written).to_string_lossy().into()),
        }
    }

    /// Reads the id of every file. Of two files with one id, the project's own wins, and then the less deep.
    fn find_ids(&self) -> BTreeMap<String, String> {
        let mut paths_by_id = BTreeMap::new();
        let mut tops = vec![&self.folder, &self.bound];
        tops.dedup();
        for file in tops.into_iter().flat_map(|top| self.files_under(top)) {
            let named_file = if has_extension(&file, self.engine.sidecar_extensions) {
                file.with_extension("")
            } else if has_extension(&file, self.engine.self_naming_extensions) {
                file.clone()
            } else {
                continue;
            };
            let head = read_head(&file).unwrap_or_default();
            let second_id = (self.engine.find_second_id)(&head).filter(|_| named_file != file);
            for id in (self.engine.find_id)(&head).into_iter().chain(second_id) {
                paths_by_id.entry(id.into()).or_insert_with(|| self.path_to(&named_file));
            }
        }
        paths_by_id
    }

    /// Lists the files under a folder, without hidden ones, caches, and other projects.
    fn files_under(&self, top: &Path) -> Vec<PathBuf> {
        let mut files = Vec::new();
        let mut entries_left = ENTRIES_MAX;
        let mut folders = VecDeque::from([top.to_owned()]);
        while let Some(folder) = folders.pop_front() {
            let Ok(entries) = folder.read_dir() else { continue };
            let mut entries: Vec<_> = entries.flatten().take(entries_left).collect();
            entries_left -= entries.len();
            // A folder lists its entries in any order, and every machine must choose the same file for an id.
            entries.sort_by_cached_key(|entry| entry.file_name());
            for entry in entries {
                let path = entry.path();
                let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
                let is_plain_file = entry.file_type().is_ok_and(|kind| kind.is_file());
                if is_hidden {
                    continue;
                } else if is_plain_file || !path.is_dir() {
                    files.push(path);
                } else if !self.engine.is_cache(&path) && !(self.engine.is_project)(&path) {
                    folders.push_back(path);
                }
            }
        }
        files
    }
}
