//! Types and the typed tree: the contract between the checker and code generation.
//!
//! The checker checks each generic function once and leaves its type parameters in the tree.
//! Code generation substitutes them, asking [`Definitions`] for each function that it reaches.
//! Nothing here knows of Godot: an engine type is a struct or a primitive, and an engine
//! operation is a numbered [`ExprKind::Host`] call.

mod intrinsic;
mod tree;
mod types;

use std::sync::Arc;

pub use intrinsic::Intrinsic;
pub use tree::{
    Arm, Callee, Clause, EffectId, Expr, ExprKind, FnId, Function, GlobalId, Literal, Local,
    LocalId, Pattern,
};
use turmeric_bytecode::Revision;
use turmeric_syntax::{FileId, SourceMap, Span};
pub use types::{Field, Repr, Ty, TyKind, TypeDef, TypeId, Types, Variant};

/// A function that another unit provides.
#[derive(Clone, Copy, Debug)]
pub struct SharedFunction {
    pub number: u32,
    pub result: Ty,
    pub conduct: Conduct,
}

/// What a caller in another unit can rely on about a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Conduct {
    /// The parts of memory that it may change, as code generation numbers them. All, if unknown.
    pub changes: u64,
    /// It may lead to tail calls without end, so a tail call of it must give up its frame.
    pub calls_on: bool,
}

/// What code generation asks of the checker.
pub trait Definitions {
    fn types(&mut self) -> &mut Types;

    fn files(&self) -> &SourceMap;

    /// The function that a callee with concrete type arguments stands for, and that function's
    /// own type arguments. A class method resolves to its instance's function.
    ///
    /// `None` means that the checker has reported an error at or about `call`.
    fn resolve(&mut self, callee: &Callee, call: Span) -> Option<(Arc<Function>, Vec<Ty>)>;

    /// A function that is to be called in another unit. With `None`, this one gets its own copy.
    fn shared_function(&mut self, _function: FnId) -> Option<SharedFunction> {
        None
    }

    /// The same for one that [`Self::resolve`] has given, and that is too large to be inlined.
    fn shared_specialisation(&mut self, _callee: &Callee) -> Option<SharedFunction> {
        None
    }

    /// The text of a file that can be edited without the unit being replaced.
    fn revision(&mut self, _file: FileId) -> Option<Revision> {
        None
    }

    /// What the optimiser may assume of a host operation.
    fn host_manner(&self, _operation: u32) -> Manner {
        Manner::Unknown
    }
}

/// How a host operation treats what scripts hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Manner {
    /// It may run any script.
    Unknown,
    /// It runs no script, and lets go of nothing whose release could.
    Quiet,
    /// As `Quiet`, and its result is borrowed: it lasts until something is next freed.
    Lending,
}
