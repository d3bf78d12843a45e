//! What lets a compilation cost what its own file costs, however large the project is.
//!
//! The compiler keeps every module that it has read, checked as far as anyone has needed. Three
//! things keep that true to the files while they change.
//!
//! **Identity is by name** (`identity`). A module keeps its number when it is read again, and so
//! does each definition that keeps its name. So another module's typed trees, which hold those
//! numbers, stay meaningful.
//!
//! **Reads are recorded** (`reads`). At any moment one module is the *reader*: the one whose results
//! are being worked out. Whatever it learns of another is noted as a [`Fact`] of that module, such
//! as "the signature of `f`" or "the code of `g`". Indexing the [`World`](crate::world::World) notes
//! the usual ones, so the checker cannot forget to. A module's *interface* is the facts that others
//! have read, each with a hash of its value (`facts`).
//!
//! **Only a changed fact spreads** (`update`). A module whose text has changed is reset and read
//! again, and its interface is hashed again. The readers of each fact that differs are reset in
//! turn, and the others never hear of it. Editing a body seldom changes any fact.
//!
//! Code that adds to the checker has two rules to keep. Whatever is cached in a module must be
//! worked out with that module as the reader, and whatever is not cached must keep its caller's.
//! And anything new that one module can learn of another belongs in the hash of a fact.
//! `godot-types/tests/godot/incremental` compares the outcome of random edits with fresh compilations.

mod facts;
mod faults;
mod files;
mod identity;
mod reach;
mod reads;
mod update;

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub use facts::hash_form;
pub use identity::Role;
pub use reach::Quality;
pub use reads::Fact;
use rustc_hash::{FxHashMap, FxHashSet};
use turmeric_syntax::{FileId, Name};

use crate::world::{DefId, ModuleId};

/// What is recorded of the project as a whole.
#[derive(Default)]
pub(crate) struct Database {
    /// The module whose results are being worked out. The library's reads need no record.
    reader: ModuleId,
    log: RefCell<reads::Log>,
    files: files::Files,
    /// Paths that are said to have changed, and have not been looked at since.
    suspects: Vec<Name>,
    /// The modules that have errors.
    faulty: FxHashSet<ModuleId>,
    /// Private scripts, which are kept to learn when their code is outdated.
    private: Vec<ModuleId>,
    /// A type has kept its number and changed its fields, which no fact shows.
    pub has_reshaped_type: bool,
    /// No published module is ever read again, so it is enough to record who reads whom.
    pub is_frozen: bool,
}

/// What is recorded of one module for as long as it has its number.
#[derive(Default)]
pub(crate) struct Record {
    /// Others may import and name it.
    pub is_published: bool,
    /// It outlasts the compilation that made it, so what it reads is recorded.
    pub is_kept: bool,
    pub is_imported: bool,
    keys: FxHashMap<identity::Key, DefId>,
    interface: FxHashMap<Fact, reads::Shown>,
}

/// What is recorded of one reading of a module.
#[derive(Default)]
pub(crate) struct Trace {
    /// The facts of other modules that it rests on.
    reads: FxHashSet<(ModuleId, Fact)>,
    /// Their files, into which its trees may point.
    borrowed_files: FxHashSet<FileId>,
    /// How many definitions have had each key.
    namesakes: FxHashMap<identity::Key, u32>,
    /// The functions that are known to reach nothing with a quality.
    without: FxHashSet<(DefId, Quality)>,
    /// What went into its unit as a script.
    pub plan: crate::units::Plan,
    /// Raised when the reading ends.
    is_outdated: Arc<AtomicBool>,
    /// The places, among its diagnostics, of the errors inside methods.
    method_errors: Vec<usize>,
    /// Its errors have been given to someone who compiled it.
    has_been_refused: bool,
    /// Something of it was abandoned for a fault that was reported elsewhere.
    is_spoiled: bool,
}

/// What one compilation has found out, so that it need not look twice.
#[derive(Default)]
pub(crate) struct Findings {
    texts: FxHashMap<Name, Result<Arc<str>, String>>,
    /// The functions that are known to reach something with a quality.
    with: FxHashSet<(DefId, Quality)>,
    /// Functions that nothing will name once it ends.
    scratch: Vec<DefId>,
}
