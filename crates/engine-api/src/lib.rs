//! Godot's API as data.
