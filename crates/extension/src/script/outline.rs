//! What the editor is shown of a script's source as it is being typed, which is neither saved nor run.

use std::sync::Arc;

use godot::classes::Script;
use godot::prelude::*;
use turmeric_godot_ffi::instance::Handle;
use turmeric_godot_host::language::path_of;
use turmeric_godot_host::placeholders;

use super::node_containers;
use crate::{compiling, state};

pub fn update(script: &Gd<Script>) {
    let state = state::of(script);
    match compiling::check(&path_of(script), &state.text()).value {
        Some(class) => state.live.show(Arc::new(class)),
        None => state.live.placeholders.fall_back(),
    }
}

/// Gives the engine's handle on a new placeholder.
pub fn new_placeholder(script: &Gd<Script>, owner: &Gd<Object>) -> Handle {
    let state = state::of(script);
    // A script from a template has not been compiled yet.
    if state.identity.lock().path.is_empty() {
        update(script);
    }
    if state.live.placeholders.is_falling_back() {
        let found = node_containers::find(&path_of(script), state.text());
        state.live.placeholders.set_node_containers(found);
    }
    placeholders::create(script, &state.live, owner)
}
