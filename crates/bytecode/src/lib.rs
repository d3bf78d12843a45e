//! The contract between the compiler and the runtime.

/// What an 8-byte register holds. All-zero bits are a safe value of every kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    /// A counted pointer to a heap object, or null.
    Ref,
    /// An integer, a boolean, a tag or a symbol.
    Int,
    F64,
    /// An `f32` in the low half.
    F32,
}
