//! Files that only their owner can read, written whole or not at all.

use std::io::{self, ErrorKind, Write};
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::Path;

use tempfile::NamedTempFile;

/// Writes the text to a temporary file beside `path`. Such a file is readable by its owner alone.
fn write_beside(path: &Path, text: &str) -> io::Result<NamedTempFile> {
    let folder = Path::new(".").join(path).with_file_name("");
    std::fs::create_dir_all(&folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    Ok(file)
}

/// Reads a file, which is first made from `generate` if there is none. If two processes make it at once, the first
/// one's stands.
pub(crate) fn read_or_create(path: &Path, generate: impl FnOnce() -> io::Result<String>) -> io::Result<String> {
    if !path.try_exists()? {
        let file = write_beside(path, &generate()?)?;
        #[cfg(unix)]
        give_to_folders_owner(&file)?;
        if let Err(failure) = file.persist_noclobber(path)
            && failure.error.kind() != ErrorKind::AlreadyExists
        {
            return Err(failure.error);
        }
    }
    std::fs::read_to_string(path)
}

/// What root makes in a service's folder is for that service to read.
#[cfg(unix)]
fn give_to_folders_owner(file: &NamedTempFile) -> io::Result<()> {
    const ROOT_UID: u32 = 0;
    let folder = file.path().with_file_name("").metadata()?;
    if file.as_file().metadata()?.uid() == ROOT_UID && folder.uid() != ROOT_UID {
        fchown(file.as_file(), Some(folder.uid()), Some(folder.gid()))?;
    }
    Ok(())
}

/// Replaces a file's text. The file keeps its owner and mode, so that whoever could read it still can, and a link to it
/// stays a link.
pub(crate) fn replace(path: &Path, text: &str) -> io::Result<()> {
    let path = path.canonicalize()?;
    let before = path.metadata()?;
    let file = write_beside(&path, text)?;
    #[cfg(unix)]
    fchown(file.as_file(), Some(before.uid()), Some(before.gid()))?;
    file.as_file().set_permissions(before.permissions())?;
    file.persist(path)?;
    Ok(())
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, chown, symlink};

    use super::*;

    #[test]
    fn a_file_belongs_to_its_folders_owner_and_keeps_its_owner_mode_and_links_when_it_is_replaced() {
        let folder = tempfile::tempdir().unwrap();
        // Only root can give things away. For anyone else, the owner to keep is that user.
        _ = chown(&folder, Some(4321), Some(4321));
        let owner = |path: &Path| path.metadata().map(|found| [found.uid(), found.gid()]).unwrap();
        let file = folder.path().join("keys");
        let link = folder.path().join("link");
        read_or_create(&file, || Ok("old".into())).unwrap();
        assert_eq!(owner(&file), owner(folder.path()));

        std::fs::set_permissions(&file, PermissionsExt::from_mode(0o640)).unwrap();
        symlink(&file, &link).unwrap();
        replace(&link, "new").unwrap();
        assert_eq!(std::fs::read_to_string(&file).unwrap(), "new");
        assert_eq!(owner(&file), owner(folder.path()));
        assert_eq!(file.metadata().unwrap().mode() & 0o777, 0o640);
    }
}
