//! Reading source files.

use formats::Result;

/// The largest source file, in bytes.
pub const SIZE_LIMIT: u64 = 16 << 20;

/// The text of a source file, from a pack or the disk.
pub fn read_file(path: &str) -> Result<String> {
    Ok(formats::text::decode(formats::loading::read(path, SIZE_LIMIT)?.as_slice())?.to_owned())
}
