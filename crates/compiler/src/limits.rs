//! How far the compiler goes before it refuses. Each limit is far above real use.

/// The stack of the thread that compiles. Only the part that is used takes memory.
pub(crate) const STACK_BYTES: usize = 512 << 20;

/// How much of that stack checking may use, leaving the rest for walks over the finished tree.
pub(crate) const CHECK_STACK_BYTES: usize = 128 << 20;

/// Macro expansions inside one another.
pub(crate) const MACRO_DEPTH: usize = 256;

/// Forms that the macros of one compilation may produce in all.
pub(crate) const MACRO_OUTPUT: usize = 4_000_000;

/// Expressions inside one another, after expansion. Each clause of a `cond` is one deeper.
pub(crate) const EXPRESSION_DEPTH: usize = 5_000;

/// Modules that import, and files that load, one another in a chain.
pub(crate) const IMPORT_DEPTH: usize = 256;

/// Instances that need further instances.
pub(crate) const INSTANCE_DEPTH: u32 = 64;

/// Nodes in one type, written out.
pub(crate) const TYPE_SIZE: u32 = 10_000;

/// Rows examined while proving that one `match` covers every case.
pub(crate) const MATCH_STEPS: usize = 5_000_000;

/// Diagnostics kept for one module.
pub(crate) const DIAGNOSTICS: usize = 100;
