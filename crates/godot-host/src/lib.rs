//! Runs compiled Turmeric scripts in Godot. It links no compiler: it is handed a
//! [`turmeric_engine_api::CompiledScript`], and asks for anything else through [`hooks::Embedder`].
//!
//! Each module uses only those listed before it.
//!
//! | Modules | Job |
//! | --- | --- |
//! | `hooks`, `language`, `settings` | What the layer above supplies |
//! | `process` | What lasts from start-up to unloading |
//! | `fault`, `console`, `plain`, `named` | Errors, output, plain containers, loaded resources |
//! | `heap`, `context` | Engine values on the runtime's heap; the calls under way |
//! | `crossing` | Turmeric's own values inside the engine |
//! | `values` | Engine values in registers, and the conversions each way |
//! | `data`, `files` | Plain data, and the files of a `defformat` |
//! | `debugging`, `calling` | Calls from the engine into compiled code, watched or not |
//! | `describe`, `exports`, `nodes` | A class as the engine lists it; the stored forms of exports |
//! | `script` | The versions of a script |
//! | `placeholders`, `instances` | A script on one object |
//! | `operations` | Everything that scripts ask of the engine |
//! | `sandbox`, `running` | The runtimes: one for each export's default, and the process's |

mod calling;
pub mod console;
pub mod context;
mod crossing;
pub mod data;
pub mod debugging;
pub mod describe;
pub mod exports;
mod fault;
pub mod files;
pub mod heap;
pub mod hooks;
pub mod instances;
pub mod language;
mod named;
pub mod nodes;
pub mod operations;
pub mod placeholders;
pub mod plain;
mod process;
pub mod running;
mod sandbox;
pub mod script;
mod settings;
pub mod values;

pub use calling::evaluating;
