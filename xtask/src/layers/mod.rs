//! Tests that dependencies point one way: between crates, and between the modules of the addon.

mod crates;
mod graph;
mod modules;
mod paths;
