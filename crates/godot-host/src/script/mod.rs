//! A script that has compiled. Reloading publishes a new [`Version`], which every instance follows
//! at once.

pub mod imports;
mod live;
mod placeholders;
pub mod version;

pub use live::LiveScript;
pub use version::Version;
