//! Reading source files.

use formats::Result;
use godot::classes::FileAccess;

/// The largest source file, in bytes.
pub const SIZE_LIMIT: u64 = 16 << 20;

/// The text of a source file, from a pack or the disk.
pub fn read_file(path: &str) -> Result<String> {
    if !FileAccess::file_exists(path) {
        return Err(formats::Failure::new(
            godot::global::Error::ERR_FILE_NOT_FOUND,
            "there is no such file",
        ));
    }
    Ok(formats::text::decode(formats::loading::read(path, SIZE_LIMIT)?.as_slice())?.to_owned())
}
