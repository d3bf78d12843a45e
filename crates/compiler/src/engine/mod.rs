//! Godot's types and the script forms: what the checker asks when a name or a type is not the
//! language's own. Every hook is called whether or not `world.options.engine` is set.
#![allow(unused_variables, dead_code)]

use turmeric_ir::{Expr, Intrinsic, LocalId, Ty};
use turmeric_syntax::{Diagnostic, Form, Name, Span};

use crate::check::call::Arg;
use crate::check::expr::Want;
use crate::check::loops::Iteration;
use crate::check::operators::Operator;
use crate::check::places::Place;
use crate::checker::{Checker, Res, already_reported};
use crate::declare::classes::Constraint;
use crate::world::{DefId, ModuleId};

/// What outlives one compilation.
#[derive(Default)]
pub(crate) struct EngineState {}

/// Modules and functions. The current module is `self.body.module`.
impl Checker<'_> {
    /// A top-level form that is no definition or macro call. True if it has been dealt with.
    pub(crate) fn engine_declare(&mut self, form: &Form) -> Res<bool> {
        Ok(false)
    }
    /// All of the module's top-level forms have been declared.
    pub(crate) fn engine_module_declared(&mut self) {}
    /// All of the module's definitions have been checked.
    pub(crate) fn engine_module_checked(&mut self) {}
    /// The module has been dropped, and its number and those of its definitions will be reused.
    pub(crate) fn engine_forget(&mut self, module: ModuleId) {}
    /// The type of an unannotated parameter, or with no index of the result.
    pub(crate) fn engine_unwritten_type(&mut self, def: DefId, index: Option<usize>) -> Option<Ty> {
        None
    }
    /// Binds the hidden parameters that come before a function's own.
    pub(crate) fn engine_enter_function(&mut self, def: DefId) -> Vec<LocalId> {
        vec![]
    }
    /// May wrap a checked body, keeping its type.
    pub(crate) fn engine_leave_function(&mut self, def: DefId, body: Expr) -> Expr {
        body
    }
    /// Whether parameters that nothing has pinned down may become generic. If not, they are `int`.
    pub(crate) fn engine_may_generalise(&mut self, def: DefId) -> bool {
        true
    }
}

/// Names.
impl Checker<'_> {
    pub(crate) fn engine_type(&mut self, name: Name, args: &[Form], span: Span) -> Res<Option<Ty>> {
        Ok(None)
    }
    /// Candidates for "did you mean".
    pub(crate) fn engine_type_names(&mut self) -> Vec<String> {
        vec![]
    }
    pub(crate) fn engine_names(&mut self) -> Vec<String> {
        vec![]
    }
    /// A value: asked after locals and the module's own names, before the library's.
    pub(crate) fn engine_member_name(
        &mut self,
        name: Name,
        want: Want,
        span: Span,
    ) -> Res<Option<Expr>> {
        Ok(None)
    }
    /// A call, asked at the same point, and so before operators and shadowable forms too.
    pub(crate) fn engine_member_call(
        &mut self,
        head: &Form,
        args: &[Form],
        want: Want,
        span: Span,
    ) -> Res<Option<Expr>> {
        Ok(None)
    }
    /// A value: asked after the library's names, before dotted paths.
    pub(crate) fn engine_name(&mut self, name: Name, want: Want, span: Span) -> Res<Option<Expr>> {
        Ok(None)
    }
    /// Whether `engine_call` takes this head. If the library has it too, that is tried first.
    pub(crate) fn engine_knows_call(&mut self, name: Name) -> bool {
        false
    }
    pub(crate) fn engine_call(
        &mut self,
        head: &Form,
        args: Vec<Arg>,
        want: Want,
        span: Span,
    ) -> Res<Expr> {
        Err(already_reported(span))
    }
    /// A name that is assigned, or is the start of an assigned path.
    pub(crate) fn engine_name_place(&mut self, name: Name, span: Span) -> Res<Option<Place>> {
        Ok(None)
    }
}

/// Values. A hook that gives a bare `Res` is asked only about types that the engine owns.
impl Checker<'_> {
    /// Whether operators, iteration, `at` places, `is?`, `cast`, `as` and `::` on it come here.
    pub(crate) fn engine_owns(&mut self, ty: Ty) -> bool {
        false
    }
    /// Whether `(.name value)` on it comes here. `plain_member` is the fallback.
    pub(crate) fn engine_has_members(&mut self, ty: Ty) -> bool {
        false
    }
    pub(crate) fn engine_is_callable(&mut self, ty: Ty) -> bool {
        false
    }
    pub(crate) fn engine_member(
        &mut self,
        receiver: Expr,
        name: Name,
        head: Span,
        args: &[Form],
        want: Want,
        span: Span,
    ) -> Res<Expr> {
        Err(already_reported(span))
    }
    pub(crate) fn engine_member_place(
        &mut self,
        base: Place,
        name: Name,
        head: Span,
        span: Span,
    ) -> Res<Place> {
        Err(already_reported(span))
    }
    pub(crate) fn engine_element_place(
        &mut self,
        base: Place,
        key: &Form,
        span: Span,
    ) -> Res<Place> {
        Err(already_reported(span))
    }
    pub(crate) fn engine_call_value(
        &mut self,
        callee: Expr,
        args: Vec<Arg>,
        want: Want,
        span: Span,
    ) -> Res<Expr> {
        Err(already_reported(span))
    }
    pub(crate) fn engine_operator(
        &mut self,
        operator: Operator,
        left: Expr,
        right: Expr,
        span: Span,
    ) -> Res<Expr> {
        Err(already_reported(span))
    }
    pub(crate) fn engine_negate(&mut self, operand: Expr, span: Span) -> Res<Expr> {
        Err(already_reported(span))
    }
    pub(crate) fn engine_iteration(&mut self, collection: Expr) -> Res<Iteration> {
        Err(already_reported(collection.span))
    }
    pub(crate) fn engine_is(&mut self, value: Expr, ty: Ty, span: Span) -> Res<Expr> {
        Err(already_reported(span))
    }
    pub(crate) fn engine_cast(&mut self, value: Expr, to: Ty, span: Span) -> Res<Expr> {
        Err(already_reported(span))
    }
    /// `(:: value Type)`.
    pub(crate) fn engine_relabel(&mut self, value: Expr, to: Ty, span: Span) -> Res<Expr> {
        Err(already_reported(span))
    }
    /// `[..]` or `#map{..}` where any type is wanted.
    pub(crate) fn engine_literal(&mut self, form: &Form, wanted: Ty) -> Res<Option<Expr>> {
        Ok(None)
    }
    /// The last resort of an implicit conversion, tests included (`to` is `bool`). Gives the value back if there is none.
    pub(crate) fn engine_convert(&mut self, value: Expr, to: Ty) -> Result<Expr, Expr> {
        Err(value)
    }
    /// Any value as an `any`.
    pub(crate) fn engine_to_any(&mut self, value: Expr) -> Expr {
        let span = value.span;
        Expr::intrinsic(Intrinsic::ToAny, vec![value], Ty::ANY, span)
    }
    pub(crate) fn engine_explain_mismatch(
        &mut self,
        found: Ty,
        expected: Ty,
        fault: Diagnostic,
    ) -> Diagnostic {
        fault
    }
    /// The type that two branches or elements of different types share.
    pub(crate) fn engine_join(&mut self, first: Ty, second: Ty) -> Option<Ty> {
        None
    }
    /// The default of a type, where that is not all zero bits.
    pub(crate) fn engine_zero(&mut self, ty: Ty, span: Span) -> Option<Expr> {
        None
    }
    /// Any `await`. `await_future` deals with a plain future.
    pub(crate) fn engine_await(
        &mut self,
        awaited: &Form,
        want: Want,
        span: Span,
    ) -> Res<Option<Expr>> {
        Ok(None)
    }
    /// If the engine supplies an instance that none declares, what that needs in turn. It may
    /// unify the class's determined arguments.
    pub(crate) fn engine_instance_needs(&mut self, wanted: &Constraint) -> Option<Vec<Constraint>> {
        None
    }
    /// The function of such an instance, at concrete types. `None` takes the method's default.
    pub(crate) fn engine_method(
        &mut self,
        method: DefId,
        args: &[Ty],
        span: Span,
    ) -> Option<DefId> {
        None
    }
}
