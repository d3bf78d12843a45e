//! The Turmeric addon for Godot.
