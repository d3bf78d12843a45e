//! The checker through the interface that a platform has, with no Godot.

mod paths;
mod platform;
mod resolve;
