//! Connecting to the editor's signals.

use godot::prelude::*;

/// The binding's own `connect` keeps a list of Rust callables, and warns about it at exit.
pub fn connect(object: &mut Object, signal: &str, callable: &Callable) {
    object.call("connect", vslice![signal, *callable]);
}
