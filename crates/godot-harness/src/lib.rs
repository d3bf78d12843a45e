//! Finds Godot, lays out the addons and runs projects in it.
