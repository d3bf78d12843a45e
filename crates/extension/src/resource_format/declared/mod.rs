//! The formats that `defformat` declares, as the engine's loader and saver see them.
//!
//! A format is known by reading its script's header, so its files are recognised even while the
//! script does not compile. The script itself is loaded for the first file. Its generated methods
//! move a value between a resource and a `FormatFile`, which the typed functions use too.

mod carrying;
mod format;
mod references;
mod resource;

pub use carrying::Carried;
pub use format::Declared;
