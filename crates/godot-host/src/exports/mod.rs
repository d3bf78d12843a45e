//! The stored forms of exports: the plain data that scenes, the inspector and GDScript see.
//!
//! Nothing here runs a script or knows an instance, so placeholders use it too.

pub mod arrival;
pub mod defaults;
mod lineage;
pub mod loan;
mod merging;
pub mod parts;
pub mod stored;
pub mod walking;
