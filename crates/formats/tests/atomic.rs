//! The atomic write, on a real file system.

use std::fs::{self, File};
use std::io::Result;
use std::path::Path;

use formats::atomic::{self, WriteError};

fn names(folder: &Path) -> Result<Vec<String>> {
    let entries =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut names = entries.collect::<Result<Vec<_>>>()?;
    names.sort();
    Ok(names)
}

#[test]
fn a_name_of_the_greatest_length_can_be_saved() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("n".repeat(255));
    atomic::write(&path, b"new").unwrap();
    assert_eq!(fs::read(path)?, b"new");
    Ok(())
}

#[test]
fn a_backup_that_cannot_be_kept_stops_the_save() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("slot");
    fs::write(&path, "old")?;
    fs::create_dir(folder.path().join("slot.bak"))?;
    assert!(matches!(
        atomic::write_with_backup(&path, b"new", atomic::BACKUP_SUFFIX),
        Err(WriteError::Backup(_))
    ));
    assert_eq!(fs::read(path)?, b"old");
    assert_eq!(names(folder.path())?, ["slot", "slot.bak"]);
    Ok(())
}

#[test]
fn abandoned_drafts_are_removed_and_live_ones_kept() -> Result<()> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join(".unfinished-save-dead"), "")?;
    let live = File::create(folder.path().join(".unfinished-save-live"))?;
    live.lock()?;
    atomic::write(&folder.path().join("slot"), b"new").unwrap();
    assert_eq!(names(folder.path())?, [".unfinished-save-live", "slot"]);
    Ok(())
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    fn mode(path: impl AsRef<Path>) -> Result<u32> {
        Ok(fs::metadata(path)?.permissions().mode() & 0o777)
    }

    #[test]
    fn permissions_are_kept_and_a_new_file_gets_the_usual_ones() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let [kept, usual, new] = ["kept", "usual", "new"].map(|name| folder.path().join(name));
        fs::write(&kept, "old")?;
        fs::set_permissions(&kept, PermissionsExt::from_mode(0o640))?;
        atomic::write_with_backup(&kept, b"new", atomic::BACKUP_SUFFIX).unwrap();
        assert_eq!([mode(&kept)?, mode(kept.with_extension("bak"))?], [0o640; 2]);

        fs::write(&usual, "")?;
        atomic::write(&new, b"new").unwrap();
        assert_eq!(mode(new)?, mode(usual)?);
        Ok(())
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn the_owner_and_extended_attributes_are_kept() -> Result<()> {
        use std::os::unix::fs::{MetadataExt, chown};

        use rustix::fs::{XattrFlags, getxattr, setxattr};

        let folder = tempfile::tempdir()?;
        let path = folder.path().join("slot");
        fs::write(&path, "old")?;
        // Only root may give a file away, and not every disk has attributes.
        let _ = chown(&path, Some(4321), Some(8765));
        let _ = setxattr(&path, "user.tag", b"chapter two", XattrFlags::empty());
        let describe = |path: &Path| {
            let (metadata, mut tag) = (fs::metadata(path).unwrap(), [0; 16]);
            (metadata.uid(), metadata.gid(), getxattr(path, "user.tag", &mut tag), tag)
        };
        let before = describe(&path);
        atomic::write_with_backup(&path, b"new", atomic::BACKUP_SUFFIX).unwrap();
        assert_eq!([describe(&path), describe(&path.with_extension("bak"))], [before; 2]);
        Ok(())
    }

    #[test]
    fn links_are_kept_even_to_a_file_yet_to_be_made() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let [outer, inner, real] =
            ["outer", "deep/inner", "real"].map(|name| folder.path().join(name));
        fs::create_dir(folder.path().join("deep"))?;
        symlink("deep/inner", &outer)?;
        symlink("../real", &inner)?;
        for content in [b"one", b"two"] {
            atomic::write(&outer, content).unwrap();
            assert_eq!(fs::read(&real)?, content);
        }
        assert!(outer.is_symlink() && inner.is_symlink());
        Ok(())
    }

    #[test]
    fn a_link_to_itself_is_refused() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("loop");
        symlink("loop", &path)?;
        assert!(matches!(atomic::write(&path, b"new"), Err(WriteError::Create(_))));
        assert_eq!(names(folder.path())?, ["loop"]);
        Ok(())
    }
}

/// A network or thinly provisioned disk takes every write, and finds itself full only afterwards.
#[test]
#[cfg(target_os = "linux")]
fn a_disk_that_fails_after_the_last_write_keeps_the_old_file_and_its_backup() -> Result<()> {
    use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

    let folder = tempfile::tempdir()?;
    let [path, backup] = ["slot", "slot.bak"].map(|name| folder.path().join(name));
    fs::write(&path, "old")?;
    fs::write(&backup, "older")?;
    let full_at_sync = SeccompFilter::new(
        [(libc::SYS_fsync, vec![])].into(),
        SeccompAction::Allow,
        SeccompAction::Errno(libc::ENOSPC.cast_unsigned()),
        std::env::consts::ARCH.try_into().unwrap(),
    );
    let full_at_sync = BpfProgram::try_from(full_at_sync.unwrap()).unwrap();
    // A filter lasts as long as its thread, and binds no other.
    let save = || {
        seccompiler::apply_filter(&full_at_sync).unwrap();
        [
            atomic::write(&path, b"new"),
            atomic::write_with_backup(&path, b"new", atomic::BACKUP_SUFFIX),
        ]
    };
    for outcome in std::thread::scope(|scope| scope.spawn(save).join().unwrap()) {
        let Err(WriteError::Write(cause)) = outcome else { panic!("{outcome:?}") };
        assert_eq!(cause.kind(), std::io::ErrorKind::StorageFull);
    }
    assert_eq!([fs::read_to_string(path)?, fs::read_to_string(backup)?], ["old", "older"]);
    assert_eq!(names(folder.path())?, ["slot", "slot.bak"]);
    Ok(())
}

/// As a program does that lets no other open the file, or that only lets others read and write it.
#[cfg(windows)]
#[test]
fn a_save_waits_for_a_program_that_holds_the_file_or_its_backup() -> Result<()> {
    use std::os::windows::fs::OpenOptionsExt;
    for (held, sharing) in [("slot", 0), ("slot", 1), ("slot", 3), ("slot.bak", 0), ("slot.bak", 3)]
    {
        let folder = tempfile::tempdir()?;
        let (path, backup) = (folder.path().join("slot"), folder.path().join("slot.bak"));
        fs::write(&path, "old")?;
        fs::write(&backup, "older")?;
        let hold = || File::options().read(true).share_mode(sharing).open(folder.path().join(held));
        let save = || atomic::write_with_backup(&path, b"new", atomic::BACKUP_SUFFIX);

        let for_good = hold()?;
        assert!(save().is_err(), "{held} was replaced while it was held");
        drop(for_good);
        assert_eq!(fs::read(&path)?, b"old");

        let briefly = hold()?;
        std::thread::spawn(move || {
            std::thread::sleep(std::time::Duration::from_millis(200));
            drop(briefly);
        });
        save().unwrap();
        assert_eq!([fs::read(&path)?, fs::read(&backup)?], [b"new", b"old"]);
        assert_eq!(names(folder.path())?, ["slot", "slot.bak"]);
    }
    Ok(())
}

#[test]
fn a_path_longer_than_windows_once_allowed_can_be_saved() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let deep = folder.path().join("a rather long name of a folder, ä/".repeat(12));
    fs::create_dir_all(&deep)?;
    for content in ["old", "new"] {
        atomic::write_with_backup(&deep.join("slot"), content.as_bytes(), atomic::BACKUP_SUFFIX)
            .unwrap();
    }
    assert_eq!([fs::read(deep.join("slot"))?, fs::read(deep.join("slot.bak"))?], [b"new", b"old"]);
    Ok(())
}
