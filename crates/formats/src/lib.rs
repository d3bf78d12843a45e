//! Safe Godot resource loaders and savers from one trait.
