//! What the checker asks of the place where programs run: a game engine, say.
//!
//! A platform adds types, names, top-level forms and a part of the library to the language. The
//! checker knows none of them. Wherever one could matter, it puts a question to [`Platform`], and
//! goes on by the language's own rules if the platform declines. Every question declines unless it
//! is overridden, so [`Plain`] overrides none.
//!
//! A platform is a value without state, and each question hands it the [`Checker`], through which
//! it may check forms, unify types, write functions and report faults as the language's own forms
//! do. What it must remember lies in the `World`: see [`Platform::new_state`]. What it must learn
//! from outside comes through [`crate::Sources::answer`].
//!
//! Some questions come in pairs: one says whether a type is the platform's affair, and the others
//! are asked only if it is. Those others refuse by default.

use std::any::Any;
use std::fmt::Debug;
use std::hash::Hasher;

use turmeric_data::Node;
use turmeric_ir::{Expr, Function, Intrinsic, LocalId, Ty};
use turmeric_syntax::{Diagnostic, Form, Name, Span};

use crate::check::call::Arg;
use crate::check::coerce::apply;
use crate::check::data::Structure;
use crate::check::expr::Want;
use crate::check::loops::Iteration;
use crate::check::operators::Operator;
use crate::check::places::Place;
use crate::check::refinement::Refinement;
use crate::checker::{Checker, Res};
use crate::database::Fact;
use crate::declare::classes::Constraint;
use crate::declare::header::Header;
use crate::declare::signature::Signature;
use crate::resolve::{GlobalCall, MemberCall, PlatformValue};
use crate::world::{DefId, ModuleId, Namespace, World};

/// The language alone, for programs that run from the command line.
#[derive(Debug)]
pub struct Plain;

impl Platform for Plain {}

/// The questions, by subject. The module's page says what they have in common.
#[expect(unused_variables, reason = "the names of the parameters document the questions")]
pub trait Platform: Debug + Sync {
    // The platform as a whole.

    /// What the platform remembers for as long as a compiler lives. See [`World::platform_state`].
    fn new_state(&self) -> Box<dyn Any + Send> {
        Box::new(())
    }

    /// The path and text of each file that it adds to the library.
    fn library(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }

    /// Whether modules are scripts, which a running host loads and reloads on any thread. Their
    /// definitions then keep their values across reloads, and a `defmodule` may hold statements.
    fn loads_scripts(&self) -> bool {
        false
    }

    // The life of a module.

    /// Declares a top-level form that is no definition or macro call. True if it was the platform's.
    fn declare(&self, ck: &mut Checker, form: &Form) -> Res<bool> {
        Ok(false)
    }

    /// All forms of the current module have been read.
    fn module_declared(&self, ck: &mut Checker) {}

    /// All definitions of the current module have been checked.
    fn module_checked(&self, ck: &mut Checker) {}

    /// A reading of a module has ended. Its number and those of its definitions will be used again.
    fn module_forgotten(&self, ck: &mut Checker, module: ModuleId) {}

    /// The result of a REPL's entry, given its last expression with its settled type, if it has one.
    fn entry_result(&self, ck: &mut Checker, last: Option<(Expr, Ty)>, span: Span) -> Res<Expr> {
        let printed = last.map(|(value, ty)| ck.printed(value, ty)).transpose()?;
        Ok(Expr::block(printed.into_iter().chain([Expr::int(0, span)]).collect(), span))
    }

    // What modules learn of each other and of their surroundings: see [`crate::database`].

    /// Whatever was learnt from outside may have changed since the last compilation.
    fn compilation_begun(&self, ck: &mut Checker) {}

    /// Asks again what these modules asked from outside. Gives every module that got another answer.
    fn outdated(&self, ck: &mut Checker, modules: &[ModuleId]) -> Vec<ModuleId> {
        vec![]
    }

    /// Adds to the hash of a fact what the platform lets a reader learn with it.
    fn hash_fact(&self, ck: &mut Checker, module: ModuleId, fact: Fact, hasher: &mut dyn Hasher) {}

    /// Whether a function itself has one of the platform's qualities. If not, `called` has gained
    /// the functions through which it could. See [`Checker::reaches`].
    fn has_quality(
        &self,
        ck: &mut Checker,
        quality: u8,
        function: &Function,
        called: &mut Vec<DefId>,
    ) -> bool {
        false
    }

    /// Whether a function with this host operation must be in the unit of the script that calls it.
    fn binds(&self, operation: u32) -> bool {
        false
    }

    /// What the optimiser may assume of the host operation with this number.
    fn manner(&self, operation: u32) -> turmeric_ir::Manner {
        turmeric_ir::Manner::Unknown
    }

    /// Writes a function that the platform has declared and put off, if that can be done now.
    fn write_late_function(&self, ck: &mut Checker, def: DefId) {}

    // Names. `resolve` says where these rank among the language's.

    /// A value that hides the library's, such as a field of the script.
    fn member_value(&self, ck: &mut Checker, name: Name, span: Span) -> Res<Option<PlatformValue>> {
        Ok(None)
    }

    /// A value that the library's hides.
    fn global_value(&self, ck: &mut Checker, name: Name, span: Span) -> Res<Option<PlatformValue>> {
        Ok(None)
    }

    /// A head before `count` arguments that hides the library's, and forms that are not reserved.
    fn member_head(
        &self,
        ck: &mut Checker,
        name: Name,
        count: usize,
        span: Span,
    ) -> Res<Option<MemberCall>> {
        Ok(None)
    }

    /// Any other head. If the library has the name too, this takes the calls that it refuses.
    fn global_head(&self, ck: &mut Checker, name: Name, span: Span) -> Option<GlobalCall> {
        None
    }

    /// A name that is assigned, or is the start of an assigned path.
    fn name_place(&self, ck: &mut Checker, name: Name, span: Span) -> Res<Option<Place>> {
        Ok(None)
    }

    /// Whether a bare name means the platform's type although the library has such a type.
    fn claims_type(&self, ck: &mut Checker, name: Name) -> bool {
        false
    }

    /// The definition of a type that the platform leads to, such as one in the script's base class.
    fn type_definition(&self, ck: &mut Checker, name: Name, span: Span) -> Res<Option<DefId>> {
        Ok(None)
    }

    /// One of the platform's types, with these arguments.
    fn named_type(
        &self,
        ck: &mut Checker,
        name: Name,
        args: &[Form],
        span: Span,
    ) -> Res<Option<Ty>> {
        Ok(None)
    }

    /// The platform's types or values that an unknown name might be a slip for.
    fn suggestions(&self, ck: &mut Checker, namespace: Namespace) -> Vec<String> {
        vec![]
    }

    /// Help for a name that is no value, if the platform knows it as something else.
    fn advice(&self, ck: &mut Checker, name: Name) -> Option<String> {
        None
    }

    /// Why a value or a type is unknown, if another version of the platform has it.
    fn absence(&self, ck: &mut Checker, name: Name) -> Option<String> {
        None
    }

    // The platform's types.

    /// Whether a type is the platform's. The rest of this group is asked only about such types.
    fn owns(&self, ck: &mut Checker, ty: Ty) -> bool {
        false
    }

    /// An operator, of whose operands at least one is the platform's.
    fn operator(
        &self,
        ck: &mut Checker,
        operator: Operator,
        left: Expr,
        right: Expr,
        span: Span,
    ) -> Res<Expr> {
        Err(unsupported(span))
    }

    /// `(- operand)`.
    fn negate(&self, ck: &mut Checker, operand: Expr, span: Span) -> Res<Expr> {
        Err(unsupported(span))
    }

    /// How `for-each` visits a collection.
    fn iteration(&self, ck: &mut Checker, collection: Expr) -> Res<Iteration> {
        Err(unsupported(collection.span))
    }

    /// `(at base key)` as a place.
    fn element_place(&self, ck: &mut Checker, base: Place, key: &Form, span: Span) -> Res<Place> {
        Err(unsupported(span))
    }

    /// `(cast value Type)` and `(as Type value)`, where either type is the platform's.
    fn cast(&self, ck: &mut Checker, value: Expr, to: Ty, span: Span) -> Res<Expr> {
        Err(unsupported(span))
    }

    /// `(:: value Type)`, where either type is the platform's.
    fn relabel(&self, ck: &mut Checker, value: Expr, to: Ty, span: Span) -> Res<Expr> {
        Err(unsupported(span))
    }

    /// `(is? value Type)`.
    fn is(&self, ck: &mut Checker, value: Expr, ty: Ty, span: Span) -> Res<Expr> {
        Err(unsupported(span))
    }

    // Members, calls of values and waiting.

    /// The type of a value whose member is wanted. One that is still unknown may be settled here.
    fn receiver_type(&self, ck: &mut Checker, ty: Ty, member: Name, span: Span) -> Ty {
        ck.known(ty)
    }

    /// Whether [`Self::member`] and [`Self::member_place`] answer for a type. It may be the language's.
    fn has_members(&self, ck: &mut Checker, ty: Ty) -> bool {
        false
    }

    /// `(.name receiver args...)`.
    fn member(
        &self,
        ck: &mut Checker,
        receiver: Expr,
        name: (Name, Span),
        args: &[Form],
        want: Want,
        span: Span,
    ) -> Res<Expr> {
        Err(unsupported(span))
    }

    /// `(.name base)` as a place. The name stands at `head`.
    fn member_place(
        &self,
        ck: &mut Checker,
        base: Place,
        name: Name,
        head: Span,
        span: Span,
    ) -> Res<Place> {
        Err(unsupported(span))
    }

    /// Whether [`Self::call_value`] can call a value of this type.
    fn is_callable(&self, ck: &mut Checker, ty: Ty) -> bool {
        false
    }

    /// `(callee args...)`.
    fn call_value(
        &self,
        ck: &mut Checker,
        callee: Expr,
        args: Vec<Arg>,
        want: Want,
        span: Span,
    ) -> Res<Expr> {
        Err(unsupported(span))
    }

    /// `(await awaited)`. The language waits only for futures.
    fn wait_for(&self, ck: &mut Checker, awaited: &Form, span: Span) -> Res<Expr> {
        let future = ck.infer(awaited);
        ck.await_future(future, span)
    }

    // Making and converting values.

    /// `[..]` or `#tag{..}`, if it stands for one of the platform's values where this type is wanted.
    fn literal(&self, ck: &mut Checker, form: &Form, wanted: Ty) -> Res<Option<Expr>> {
        Ok(None)
    }

    /// The default of a type, where that is not all zero bits.
    fn zero(&self, ck: &mut Checker, ty: Ty, span: Span) -> Option<Expr> {
        None
    }

    /// Whether `nil` is a value of a type.
    fn takes_nil(&self, ck: &mut Checker, ty: Ty) -> bool {
        false
    }

    /// The last resort of an implicit conversion. It gives the value back if there is none.
    fn convert(&self, ck: &mut Checker, value: Expr, to: Ty) -> Result<Expr, Expr> {
        Err(value)
    }

    /// A value as an `any`.
    fn to_any(&self, ck: &mut Checker, value: Expr) -> Expr {
        apply(Intrinsic::ToAny, value, Ty::ANY)
    }

    /// The type that two branches or elements of different types share.
    fn join(&self, ck: &mut Checker, first: Ty, second: Ty) -> Option<Ty> {
        None
    }

    /// Adds help to the fault of giving one type where another is wanted.
    fn explain_mismatch(
        &self,
        ck: &mut Checker,
        found: Ty,
        expected: Ty,
        fault: Diagnostic,
    ) -> Diagnostic {
        fault
    }

    /// An argument that has been checked with no type wanted of it. It may be refused here.
    fn argument_value(&self, ck: &mut Checker, value: Expr, form: &Form) -> Expr {
        value
    }

    /// A value that is about to be assigned to a place, after the place's `setup`.
    fn assigned_value(&self, ck: &mut Checker, setup: &[Expr], place: &Expr, value: Expr) -> Expr {
        value
    }

    // Functions.

    /// The type of a parameter that has none written, or with no index of the result.
    fn unwritten_type(&self, ck: &mut Checker, def: DefId, index: Option<usize>) -> Option<Ty> {
        None
    }

    /// Binds the hidden parameters that come before a function's own.
    fn enter_function(&self, ck: &mut Checker, def: DefId) -> Vec<LocalId> {
        vec![]
    }

    /// Checks a definition's body. Gives its parameters, the body, and the signature that they have.
    fn definition_body(
        &self,
        ck: &mut Checker,
        def: DefId,
        header: &Header,
        signature: &Signature,
    ) -> (Vec<LocalId>, Expr, Signature) {
        let types = Vec::from_iter(signature.params.iter().map(|param| param.ty));
        let span = ck.world[def].form.span;
        let (params, body) = ck.function_like(header, &types, signature.result, span);
        (params, body, signature.clone())
    }

    /// Whether the parameters that nothing has pinned down may become generic.
    fn may_generalise(&self, ck: &mut Checker, def: DefId) -> bool {
        true
    }

    /// Rewrites a function's body, whose types have been settled.
    fn finish_body(&self, ck: &mut Checker, body: &mut Expr) {}

    // Inferred types. A platform with a dynamic type may widen what inference took for an `int`.

    /// The type of a parameter, a variable or a result that has none written.
    fn guess(&self, ck: &mut Checker, name: Name, span: Span) -> Ty {
        ck.fresh()
    }

    /// The same for an unknown that exists already.
    fn note_guess(&self, ck: &mut Checker, unknown: Ty, name: Name, span: Span) {}

    /// A type that may have been inferred elsewhere, as the current body is to see it.
    fn inferred_type(&self, ck: &mut Checker, of: Inferred, ty: Ty) -> Ty {
        ty
    }

    /// The same for the parameters of a function that is named and not called.
    fn named_parameters(
        &self,
        ck: &mut Checker,
        def: DefId,
        params: Vec<Ty>,
        span: Span,
    ) -> Vec<Ty> {
        params
    }

    /// The first value of a variable that changes and has no written type.
    fn accumulator(&self, ck: &mut Checker, target: &Form, value: Expr) -> Expr {
        value
    }

    /// Whether a type is an `int` only by inference, so that [`Self::refuse_cut`] is to be asked.
    fn is_inferred_int(&self, ck: &mut Checker, ty: Ty) -> bool {
        false
    }

    /// Keeps a value that has been converted for such a place from losing a fraction.
    fn refuse_cut(&self, ck: &mut Checker, value: &mut Expr, to: Ty) {}

    /// The function that a call with these arguments means: `def`, or another version of it.
    fn version_for(&self, ck: &mut Checker, def: DefId, args: &mut [Arg]) -> DefId {
        def
    }

    /// The same for a function that is named and not called.
    fn version_wanted(&self, ck: &mut Checker, def: DefId, want: Want, span: Span) -> DefId {
        def
    }

    /// If a lambda that is wanted so goes to the platform, the type of whatever that may pass it.
    fn passed_type(&self, ck: &mut Checker, want: Want) -> Option<Ty> {
        None
    }

    // Instances of classes.

    /// The types for which the platform supplies a class's instances.
    fn coverage(&self, ck: &mut Checker, class: DefId) -> Coverage {
        Coverage::OwnTypes
    }

    /// If it supplies an instance that none declares, what that needs in turn.
    fn instance_needs(&self, ck: &mut Checker, wanted: &Constraint) -> Option<Vec<Constraint>> {
        None
    }

    /// A method of such an instance, at concrete types. `None` takes the method's default.
    fn method(&self, ck: &mut Checker, method: DefId, args: &[Ty], span: Span) -> Option<DefId> {
        None
    }

    // Refinements.

    /// Whether a type is a container of the platform's, which changes under all its names at once.
    fn is_container(&self, ck: &mut Checker, ty: Ty) -> bool {
        false
    }

    /// If an expression reads from such a container by a key, the container's refinement and the key.
    fn refined_key(
        &self,
        ck: &mut Checker,
        read: &Expr,
        setup: &[Expr],
    ) -> Option<(Refinement, Expr)> {
        None
    }

    /// The refinement of the element that an expression reads from such a container.
    fn element_refinement(
        &self,
        ck: &mut Checker,
        read: &Expr,
        setup: &[Expr],
    ) -> Option<Refinement> {
        None
    }

    // Stored data.

    /// How `any` or one of the platform's types is stored.
    fn structure(&self, ck: &mut Checker, ty: Ty) -> Option<Structure> {
        None
    }

    /// The node in a schema of a type whose structure is [`Structure::Host`].
    fn host_node(&self, ck: &mut Checker, ty: Ty) -> Option<Node> {
        None
    }

    /// What such a type is, to follow "it is", if its values mean nothing outside this process.
    fn transience(&self, ck: &mut Checker, ty: Ty) -> Option<&'static str> {
        None
    }

    /// Puts a value on a tape, where [`Self::structure`] has answered for its type.
    fn put(&self, ck: &mut Checker, value: Expr, tape: &Expr, depth: &Expr) -> Res<Expr> {
        Err(unsupported(tape.span))
    }

    /// Takes such a value off a tape.
    fn take(&self, ck: &mut Checker, ty: Ty, tape: &Expr) -> Res<Expr> {
        Err(unsupported(tape.span))
    }

    /// Shows the host a shared value that is about to be put on a tape.
    fn note_shared(&self, ck: &mut Checker, tape: &Expr, value: Expr) -> Expr {
        Expr::nil(tape.span)
    }

    // The values of top-level definitions.

    /// Whether an unchanging global with this value is computed at each use, and not stored.
    fn recomputes(&self, ck: &mut Checker, value: &Expr) -> bool {
        false
    }

    /// Whether a value of this type is state that a reload keeps, though nothing inside can be seen.
    fn is_hidden_state(&self, ck: &mut Checker, ty: Ty) -> bool {
        false
    }

    /// When the host operation with this number may run.
    fn timing(&self, operation: u32) -> Timing {
        Timing::InTurn
    }
}

/// Where a type comes from that its user did not write.
#[derive(Clone, Copy)]
pub enum Inferred {
    /// An element of a collection.
    Element,
    /// A field of a struct of this type.
    Field(Ty),
    Global(DefId),
    /// The result of a call of this function.
    Result(DefId),
}

/// The types for which a platform supplies the instances of a class.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Coverage {
    /// Those that [`Platform::instance_needs`] accepts.
    OwnTypes,
    /// Unions and packages too, as wholes: a method is not chosen by what they hold.
    Wholes,
    /// Every type, on no condition.
    EveryType,
}

/// When a host operation may run, if a definition that it helps to compute is needed early.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Timing {
    /// At any time: it sees nothing and only builds a value.
    Inert,
    /// Ahead of its turn, since it comes out the same.
    Timeless,
    /// Only in source order.
    InTurn,
}

/// The fault of a platform that has claimed something and then has no answer for it.
fn unsupported(span: Span) -> Diagnostic {
    Diagnostic::error(span, "this platform does not support this")
}

impl World {
    /// The state that the platform made with [`Platform::new_state`]. Panics if it is no `T`.
    pub fn platform_state<T: Any>(&self) -> &T {
        self.platform_state.as_ref().and_then(|state| state.downcast_ref()).expect(OTHER_PLATFORM)
    }

    /// The same, to change it.
    pub fn platform_state_mut<T: Any>(&mut self) -> &mut T {
        self.platform_state.as_mut().and_then(|state| state.downcast_mut()).expect(OTHER_PLATFORM)
    }
}

const OTHER_PLATFORM: &str = "the compiler was made for another platform";
