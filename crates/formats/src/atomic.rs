//! Replacing a file so that it is always wholly old or wholly new. Needs no engine.
//!
//! The new content goes to a draft beside the file, is synced, and is renamed over it. The engine's
//! `FileAccess` cannot do this: it never syncs, and it discards the errors of `flush` and `close`.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

/// What is added to a file's name to name its previous version.
pub const BACKUP_SUFFIX: &str = ".bak";

/// Likewise for a version that did not load when it was replaced.
pub const UNREAD_SUFFIX: &str = ".unread";

/// The leading dot hides drafts from the editor's scan.
const DRAFT_PREFIX: &str = ".unfinished-save-";

/// The longest chain of symbolic links that is followed, as on Linux.
const MAX_LINKS: usize = 40;

/// How long a write waits for another program to let go of a file, and how long between tries.
const PATIENCE: Duration = Duration::from_secs(2);
const PAUSE: Duration = Duration::from_millis(25);

/// The step at which a write stopped. The file is unchanged in every case.
#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    #[error("the file cannot be created: {0}")]
    Create(io::Error),
    #[error("the write was refused: {0}")]
    Write(io::Error),
    #[error("the previous version cannot be kept: {0}")]
    Backup(io::Error),
    #[error("the file cannot be replaced: {0}")]
    Replace(io::Error),
}

impl WriteError {
    fn into_cause(self) -> io::Error {
        let (Self::Create(cause) | Self::Write(cause) | Self::Backup(cause) | Self::Replace(cause)) =
            self;
        cause
    }

    /// Whether Windows has said that a file is in use.
    fn may_pass(&self) -> bool {
        // It denies access to a file that is open while it is being replaced or deleted.
        const ACCESS_DENIED: i32 = 5;
        const SHARING_VIOLATION: i32 = 32;
        const LOCK_VIOLATION: i32 = 33;
        const MAPPED: i32 = 1224;
        let (Self::Create(cause) | Self::Write(cause) | Self::Backup(cause) | Self::Replace(cause)) =
            self;
        cfg!(windows)
            && matches!(
                cause.raw_os_error(),
                Some(ACCESS_DENIED | SHARING_VIOLATION | LOCK_VIOLATION | MAPPED)
            )
    }
}

/// Replaces or creates a file, keeping its attributes and any symbolic links that lead to it.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), WriteError> {
    patiently(|| Draft::write(path, bytes, None)?.publish())
}

/// As [`write`], and keeps the previous content under the name with a suffix.
pub fn write_with_backup(path: &Path, bytes: &[u8], suffix: &str) -> Result<(), WriteError> {
    patiently(|| {
        // The new content is written first, so that a refused save does not cost the older backup.
        let draft = Draft::write(path, bytes, None)?;
        back_up(path, suffix).map_err(WriteError::Backup)?;
        draft.publish()
    })
}

/// Starts a write again while another program holds one of its files. On Windows a virus scanner or
/// a folder that is being synced can make any step fail for a moment.
fn patiently(write: impl Fn() -> Result<(), WriteError>) -> Result<(), WriteError> {
    let start = Instant::now();
    loop {
        match write() {
            Err(error) if error.may_pass() && start.elapsed() < PATIENCE => {
                std::thread::sleep(PAUSE)
            }
            outcome => return outcome,
        }
    }
}

fn back_up(path: &Path, suffix: &str) -> io::Result<()> {
    let previous = match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        opened => opened?,
    };
    let mut backup = path.as_os_str().to_owned();
    backup.push(suffix);
    Draft::write(backup.as_ref(), &previous, Some(&previous))
        .and_then(Draft::publish)
        .map_err(WriteError::into_cause)
}

/// Complete content on the disk, not yet under its name. Dropping it removes it.
struct Draft {
    file: NamedTempFile,
    target: PathBuf,
}

impl Draft {
    fn write(
        path: &Path,
        mut content: impl Read,
        model: Option<&File>,
    ) -> Result<Self, WriteError> {
        let mut draft = Self::create(path, model).map_err(WriteError::Create)?;
        let file = draft.file.as_file_mut();
        io::copy(&mut content, file).and_then(|_| sync(file)).map_err(WriteError::Write)?;
        Ok(draft)
    }

    fn create(path: &Path, model: Option<&File>) -> io::Result<Self> {
        let target = follow_links(&std::path::absolute(path)?)?;
        let replaced = replaceable_file(&target)?;
        let folder = target.parent().ok_or(io::ErrorKind::IsADirectory)?;
        if !folder.try_exists()? {
            return Err(io::Error::new(io::ErrorKind::NotFound, "its folder does not exist"));
        }
        remove_abandoned_drafts(folder);
        // Opened here rather than by `tempfile`, whose files are private to their owner.
        let file = tempfile::Builder::new()
            .prefix(DRAFT_PREFIX)
            .make_in(folder, |path| File::create_new(path))?;
        // The lock only tells other processes that the draft is in use; not every disk has locks.
        let _ = file.as_file().try_lock();
        if let Some(model) = model.or(replaced.as_ref()) {
            copy_attributes(model, file.as_file())?;
        }
        Ok(Self { file, target })
    }

    fn publish(self) -> Result<(), WriteError> {
        if cfg!(windows) {
            // There a lock would keep readers out of the renamed file.
            let _ = self.file.as_file().unlock();
        }
        fs::rename(self.file.path(), &self.target).map_err(WriteError::Replace)?;
        let mut file = self.file;
        file.disable_cleanup(true);
        // Makes the rename outlast a power cut. The file is already replaced, so this cannot fail the
        // save, and Windows does not open folders this way at all.
        if let Some(folder) = self.target.parent().and_then(|folder| File::open(folder).ok()) {
            let _ = folder.sync_all();
        }
        Ok(())
    }
}

/// Gives a draft the permissions of the file that it stands for, and as much of its ownership and
/// extended attributes as this process may set.
fn copy_attributes(from: &File, to: &File) -> io::Result<()> {
    let metadata = from.metadata()?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let group = Some(metadata.gid());
        let _ = fchown(to, Some(metadata.uid()), group).or_else(|_| fchown(to, None, group));
    }
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    let _ = copy_extended_attributes(from, to);
    if metadata.permissions() != to.metadata()?.permissions() {
        to.set_permissions(metadata.permissions())?;
    }
    Ok(())
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
fn copy_extended_attributes(from: &File, to: &File) -> io::Result<()> {
    use rustix::fs::{XattrFlags, fgetxattr, flistxattr, fsetxattr};
    /// Linux allows no longer list of names, and no longer value.
    const LONGEST: usize = 1 << 16;
    let (mut names, mut value) = (vec![0; LONGEST], vec![0; LONGEST]);
    let length = flistxattr(from, &mut names[..])?;
    for name in names[..length].split(|&byte| byte == 0).filter(|name| !name.is_empty()) {
        let _ = fgetxattr(from, name, &mut value[..])
            .and_then(|length| fsetxattr(to, name, &value[..length], XattrFlags::empty()));
    }
    Ok(())
}

fn sync(file: &File) -> io::Result<()> {
    let outcome = file.sync_all();
    // On macOS that asks the drive to empty its cache, which network and FUSE volumes cannot do.
    #[cfg(unix)]
    if let Err(error) = &outcome {
        use rustix::io::Errno;
        if matches!(Errno::from_io_error(error), Some(Errno::NOTSUP | Errno::INVAL | Errno::NOTTY))
        {
            return Ok(rustix::fs::fsync(file)?);
        }
    }
    outcome
}

/// The file at `target`, if there is one and it may be replaced.
fn replaceable_file(target: &Path) -> io::Result<Option<File>> {
    match fs::metadata(target) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
        Ok(metadata) if !metadata.is_file() => {
            Err(io::Error::other("the path is not a regular file"))
        }
        // Windows would give the same error for this as for a file that is only busy.
        Ok(metadata) if cfg!(windows) && metadata.permissions().readonly() => {
            Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"))
        }
        // A rename would get round the write protection of the file itself.
        Ok(_) => File::options().write(true).open(target).map(Some),
    }
}

/// Where a chain of links ends. Unlike `canonicalize`, the last may lead to a file yet to be made.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..=MAX_LINKS {
        if !path.is_symlink() {
            return Ok(path);
        }
        let destination = fs::read_link(&path)?;
        path.pop();
        path.push(destination);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// Removes what killed processes left. Once per folder, so that saving many files stays linear.
fn remove_abandoned_drafts(folder: &Path) {
    static SWEPT: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    let mut swept = SWEPT.lock().unwrap_or_else(PoisonError::into_inner);
    if !swept.insert(folder.to_owned()) {
        return;
    }
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(DRAFT_PREFIX)
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && File::open(entry.path()).is_ok_and(|draft| draft.try_lock().is_ok())
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}
