//! Whole projects in real Godot: games, the editor, exports and installs.
//!
//! They are one program so that their runs overlap: an editor spends much of a test waiting.

mod debugger;
mod editing;
mod endurance;
mod examples;
mod exports;
mod first_game;
mod formats;
mod harness;
mod inspector;
mod install;
mod manual;
mod project_changes;
mod round_trips;
mod script_projects;
