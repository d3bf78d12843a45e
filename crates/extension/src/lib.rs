//! Turmeric as a language of Godot's. It compiles scripts, and hands them to `godot-host` to run.
//!
//! Each module uses only those listed before it.
//!
//! | Modules | Job |
//! | --- | --- |
//! | `editing` | What the layer above supplies |
//! | `files`, `project`, `state` | The project's files and classes, and the scripts that are loaded |
//! | `compiling`, `validation` | The process's compiler |
//! | `resource_format` | Resource formats that are written in scripts |
//! | `script` | The script resource, its loader and saver, and reloading |
//! | `debugger` | Variables of a stopped game, and the REPL |
//! | `language`, `embedding` | What the engine calls, and what the host calls |

pub mod compiling;
pub mod debugger;
pub mod editing;
mod embedding;
mod files;
mod language;
pub mod project;
pub mod resource_format;
pub mod script;
pub mod state;
pub mod validation;

use godot::prelude::*;
use turmeric_godot_host::running;

use language::TurmericLanguage;

/// Call it at the scene stage.
pub fn start() {
    project::start();
    running::start(&embedding::Extension);
    turmeric_godot_ffi::language::register(TurmericLanguage::new_alloc().upcast());
    script::start();
    resource_format::start();
}

pub fn stop() {
    resource_format::stop();
    script::stop();
    running::stop();
    project::stop();
}
