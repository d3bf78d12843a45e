//! What the debugger shows of a stopped game, and the REPL. Both compile code as the game runs.

pub mod messages;
mod repl;
mod session;
pub mod stack;
mod viewing;

use turmeric_godot_host::debugging;

pub fn start() {
    debugging::start();
    if debugging::is_attached() {
        repl::start();
    }
}

pub fn stop() {
    let was_attached = debugging::is_attached();
    debugging::stop();
    if was_attached {
        repl::stop();
        session::SESSION.viewers.lock().clear();
    }
}
