//! How far the compiler goes before it refuses. `docs/limits.md` lists these for users.

const IS_WEB: bool = cfg!(target_family = "wasm");

/// The stack that compiling runs on. Only the part that is used takes memory.
#[cfg(not(target_family = "wasm"))]
pub(crate) const STACK_BYTES: usize = 4 * CHECK_STACK_BYTES;

/// How much of that stack checking may use, leaving the rest for walks over the finished tree.
///
/// A browser keeps a second stack, which cannot be measured and ends the game when it is full. It grows
/// by at most half as much as this one, and has about 1 MiB, or half that on other threads than the page's.
pub const CHECK_STACK_BYTES: usize = match (IS_WEB, cfg!(target_feature = "atomics")) {
    // iOS gives a program only a few GiB of addresses.
    (false, _) if cfg!(target_os = "ios") => 16 << 20,
    (false, _) => 128 << 20,
    (true, false) => 1280 << 10,
    (true, true) => 640 << 10,
};

/// The steps that any module may take to expand and check, and the more for each byte of its text.
pub const STEPS: usize = 4_000_000;
pub const STEPS_PER_BYTE: usize = 50;

/// Macro expansions inside one another.
pub const MACRO_DEPTH: usize = 256;

/// Expressions inside one another, after expansion. Each clause of a `cond` is one deeper.
pub const EXPRESSION_DEPTH: usize = if IS_WEB { 500 } else { 5_000 };

/// Parameters of one function, fields of one type and variables of either.
pub const PARAMETERS: usize = turmeric_bytecode::MAX_ARGUMENTS;

/// Modules that import, and files that load, one another in a chain.
pub const IMPORT_DEPTH: usize = 256;

/// Instances that need further instances.
pub const INSTANCE_DEPTH: u32 = 64;

/// Nodes in one type, written out.
pub const TYPE_SIZE: u32 = turmeric_codegen::MAX_TYPE_SIZE;

/// Patterns examined while proving that one `match` covers every case.
pub const MATCH_STEPS: usize = 5_000_000;

/// Diagnostics kept for one module.
pub const DIAGNOSTICS: usize = 100;

/// How many structs deep a zero value is given empty containers. A struct may hold itself at ever
/// larger types.
pub const ZERO_DEPTH: usize = 16;

/// Different types inside one that is stored as data, and the nodes in each. A generic type may
/// hold itself at ever larger arguments.
pub const STORED_TYPES: usize = 4096;
pub(crate) const STORED_TYPE_SIZE: u32 = 256;
