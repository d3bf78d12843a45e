//! Godot's answer to each question of the checker. [`Platform`] says what the questions mean.

use std::any::Any;
use std::hash::Hasher;

use turmeric_compiler::check::call::Arg;
use turmeric_compiler::check::data::Structure;
use turmeric_compiler::check::expr::Want;
use turmeric_compiler::check::loops::Iteration;
use turmeric_compiler::check::operators::Operator;
use turmeric_compiler::check::places::Place;
use turmeric_compiler::check::refinement::Refinement;
use turmeric_compiler::checker::{Checker, Res};
use turmeric_compiler::database::{Fact, Quality};
use turmeric_compiler::declare::classes::Constraint;
use turmeric_compiler::declare::header::Header;
use turmeric_compiler::declare::signature::Signature;
use turmeric_compiler::platform::{Coverage, Inferred, Platform, Timing};
use turmeric_compiler::resolve::{GlobalCall, MemberCall, PlatformValue};
use turmeric_compiler::world::{DefId, ModuleId, Namespace};
use turmeric_data::Node;
use turmeric_engine_api::data::leaf_node;
use turmeric_engine_api::{Action, HostOp};
use turmeric_ir::{Expr, Function, LocalId, Manner, Ty};
use turmeric_syntax::{Diagnostic, Form, Name, Span};

use crate::EngineState;
use crate::names::builtin_named;
use crate::prelude::*;
use crate::script::purity::timing;
use crate::script::waiting::WAITS;

/// The platform of scripts that run in Godot.
#[derive(Debug)]
pub struct Godot;

impl Platform for Godot {
    // The platform as a whole.

    fn new_state(&self) -> Box<dyn Any + Send> {
        Box::new(EngineState::default())
    }

    fn library(&self) -> &'static [(&'static str, &'static str)] {
        include!(concat!(env!("OUT_DIR"), "/library.rs"))
    }

    fn loads_scripts(&self) -> bool {
        true
    }

    // The life of a module.

    fn declare(&self, ck: &mut Checker, form: &Form) -> Res<bool> {
        ck.engine_declare(form)
    }

    fn module_declared(&self, ck: &mut Checker) {
        ck.engine_module_declared()
    }

    fn module_checked(&self, ck: &mut Checker) {
        ck.engine_module_checked()
    }

    fn module_forgotten(&self, ck: &mut Checker, module: ModuleId) {
        ck.engine_forget(module)
    }

    fn entry_result(&self, ck: &mut Checker, last: Option<(Expr, Ty)>, span: Span) -> Res<Expr> {
        match last {
            Some((value, ty)) => ck.printed_and_viewed(value, ty),
            None => Ok(ck.pack_variant(Expr::nil(span))),
        }
    }

    // What modules learn of each other and of their surroundings.

    fn compilation_begun(&self, ck: &mut Checker) {
        ck.world.engine_mut().answers.get_mut().begin_compilation()
    }

    fn outdated(&self, ck: &mut Checker, modules: &[ModuleId]) -> Vec<ModuleId> {
        ck.with_outdated_answers(modules)
    }

    fn hash_fact(&self, ck: &mut Checker, module: ModuleId, fact: Fact, hasher: &mut dyn Hasher) {
        ck.hash_class_fact(module, fact, hasher)
    }

    fn has_quality(
        &self,
        ck: &mut Checker,
        quality: u8,
        function: &Function,
        called: &mut Vec<DefId>,
    ) -> bool {
        match Quality::Platform(quality) {
            WAITS => ck.awaits_in(function, called),
            _ => ck.asks_for_instance_in(function, called),
        }
    }

    /// A Callable finds the newest version of its function through the script that made it.
    fn binds(&self, operation: u32) -> bool {
        HostOp::by_number(operation).is_some_and(|op| matches!(op.action, Action::Callable { .. }))
    }

    fn manner(&self, operation: u32) -> Manner {
        match HostOp::by_number(operation) {
            Some(op) if op.lends() => Manner::Lending,
            Some(op) if op.is_quiet() => Manner::Quiet,
            _ => Manner::Unknown,
        }
    }

    fn write_late_function(&self, ck: &mut Checker, def: DefId) {
        ck.finish_late_call(def)
    }

    // Names.

    fn member_value(&self, ck: &mut Checker, name: Name, span: Span) -> Res<Option<PlatformValue>> {
        let check = |found| -> PlatformValue {
            Box::new(move |ck, want| ck.use_value(found, name, want, span))
        };
        Ok(ck.member_value(name, span)?.map(check))
    }

    fn global_value(&self, ck: &mut Checker, name: Name, span: Span) -> Res<Option<PlatformValue>> {
        let check = |found| -> PlatformValue {
            Box::new(move |ck, want| ck.use_value(found, name, want, span))
        };
        Ok(ck.global_value(name, span)?.map(check))
    }

    fn member_head(
        &self,
        ck: &mut Checker,
        name: Name,
        count: usize,
        span: Span,
    ) -> Res<Option<MemberCall>> {
        let check = |found| -> MemberCall {
            Box::new(move |ck, args, want, whole| {
                ck.call_member(found, (name, span), args, want, whole)
            })
        };
        Ok(ck.member_head(name, count, span)?.map(check))
    }

    fn global_head(&self, ck: &mut Checker, name: Name, span: Span) -> Option<GlobalCall> {
        let found = ck.global_head(name)?;
        Some(Box::new(move |ck, args, want, whole| {
            ck.call_global(found, (name, span), args, want, whole)
        }))
    }

    fn name_place(&self, ck: &mut Checker, name: Name, span: Span) -> Res<Option<Place>> {
        ck.engine_name_place(name, span)
    }

    fn claims_type(&self, ck: &mut Checker, name: Name) -> bool {
        ck.engine_claims_type(name)
    }

    fn type_definition(&self, ck: &mut Checker, name: Name, span: Span) -> Res<Option<DefId>> {
        ck.class_type_definition(name, span)
    }

    fn named_type(
        &self,
        ck: &mut Checker,
        name: Name,
        args: &[Form],
        span: Span,
    ) -> Res<Option<Ty>> {
        ck.engine_type(name, args, span)
    }

    fn suggestions(&self, ck: &mut Checker, namespace: Namespace) -> Vec<String> {
        if namespace == Namespace::Type { ck.engine_type_names() } else { ck.engine_names() }
    }

    fn advice(&self, ck: &mut Checker, name: Name) -> Option<String> {
        let is_type = builtin_named(&name).is_some() || ck.api().class(&name).is_some();
        is_type.then(|| format!("a type's constants and functions follow a slash: `{name}/...`"))
    }

    fn absence(&self, ck: &mut Checker, name: Name) -> Option<String> {
        ck.newer_name(name)
    }

    // The platform's types.

    fn owns(&self, ck: &mut Checker, ty: Ty) -> bool {
        ck.engine_owns(ty)
    }

    fn operator(
        &self,
        ck: &mut Checker,
        operator: Operator,
        left: Expr,
        right: Expr,
        span: Span,
    ) -> Res<Expr> {
        ck.engine_operator(operator, left, right, span)
    }

    fn negate(&self, ck: &mut Checker, operand: Expr, span: Span) -> Res<Expr> {
        ck.engine_negate(operand, span)
    }

    fn iteration(&self, ck: &mut Checker, collection: Expr) -> Res<Iteration> {
        ck.engine_iteration(collection)
    }

    fn element_place(&self, ck: &mut Checker, base: Place, key: &Form, span: Span) -> Res<Place> {
        ck.engine_element_place(base, key, span)
    }

    fn cast(&self, ck: &mut Checker, value: Expr, to: Ty, span: Span) -> Res<Expr> {
        ck.engine_cast(value, to, span)
    }

    fn relabel(&self, ck: &mut Checker, value: Expr, to: Ty, span: Span) -> Res<Expr> {
        ck.engine_relabel(value, to, span)
    }

    fn is(&self, ck: &mut Checker, value: Expr, ty: Ty, span: Span) -> Res<Expr> {
        ck.engine_is(value, ty, span)
    }

    // Members, calls of values and waiting.

    fn receiver_type(&self, ck: &mut Checker, ty: Ty, member: Name, span: Span) -> Ty {
        ck.engine_receiver_type(ty, member, span)
    }

    fn has_members(&self, ck: &mut Checker, ty: Ty) -> bool {
        ck.engine_has_members(ty)
    }

    fn member(
        &self,
        ck: &mut Checker,
        receiver: Expr,
        name: (Name, Span),
        args: &[Form],
        want: Want,
        span: Span,
    ) -> Res<Expr> {
        ck.refined_engine_member(receiver, name, args, want, span)
    }

    fn member_place(
        &self,
        ck: &mut Checker,
        base: Place,
        name: Name,
        head: Span,
        span: Span,
    ) -> Res<Place> {
        ck.engine_member_place(base, name, head, span)
    }

    fn is_callable(&self, ck: &mut Checker, ty: Ty) -> bool {
        ck.engine_is_callable(ty)
    }

    fn call_value(
        &self,
        ck: &mut Checker,
        callee: Expr,
        args: Vec<Arg>,
        want: Want,
        span: Span,
    ) -> Res<Expr> {
        ck.engine_call_value(callee, args, want, span)
    }

    fn wait_for(&self, ck: &mut Checker, awaited: &Form, span: Span) -> Res<Expr> {
        ck.engine_await(awaited, span)
    }

    // Making and converting values.

    fn literal(&self, ck: &mut Checker, form: &Form, wanted: Ty) -> Res<Option<Expr>> {
        ck.engine_literal(form, wanted)
    }

    fn zero(&self, ck: &mut Checker, ty: Ty, span: Span) -> Option<Expr> {
        ck.engine_zero(ty, span)
    }

    fn takes_nil(&self, ck: &mut Checker, ty: Ty) -> bool {
        ck.engine_takes_nil(ty)
    }

    fn convert(&self, ck: &mut Checker, value: Expr, to: Ty) -> Result<Expr, Expr> {
        ck.engine_convert(value, to)
    }

    fn to_any(&self, ck: &mut Checker, value: Expr) -> Expr {
        ck.engine_to_any(value)
    }

    fn join(&self, ck: &mut Checker, first: Ty, second: Ty) -> Option<Ty> {
        ck.engine_join(first, second)
    }

    fn explain_mismatch(
        &self,
        ck: &mut Checker,
        found: Ty,
        expected: Ty,
        fault: Diagnostic,
    ) -> Diagnostic {
        ck.engine_explain_mismatch(found, expected, fault)
    }

    fn argument_value(&self, ck: &mut Checker, value: Expr, form: &Form) -> Expr {
        ck.engine_argument_value(value, form)
    }

    fn assigned_value(&self, ck: &mut Checker, setup: &[Expr], place: &Expr, value: Expr) -> Expr {
        ck.replacing(setup, place, value)
    }

    // Functions.

    fn unwritten_type(&self, ck: &mut Checker, def: DefId, index: Option<usize>) -> Option<Ty> {
        ck.engine_unwritten_type(def, index)
    }

    fn enter_function(&self, ck: &mut Checker, def: DefId) -> Vec<LocalId> {
        ck.engine_enter_function(def)
    }

    fn definition_body(
        &self,
        ck: &mut Checker,
        def: DefId,
        header: &Header,
        signature: &Signature,
    ) -> (Vec<LocalId>, Expr, Signature) {
        ck.definition_body(def, header, signature)
    }

    fn may_generalise(&self, ck: &mut Checker, def: DefId) -> bool {
        ck.engine_may_generalise(def)
    }

    fn finish_body(&self, ck: &mut Checker, body: &mut Expr) {
        ck.route_crossings(body)
    }

    // Inferred types.

    fn guess(&self, ck: &mut Checker, name: Name, span: Span) -> Ty {
        ck.engine_guess(name, span)
    }

    fn note_guess(&self, ck: &mut Checker, unknown: Ty, name: Name, span: Span) {
        ck.engine_note_guess(unknown, name, span)
    }

    fn inferred_type(&self, ck: &mut Checker, of: Inferred, ty: Ty) -> Ty {
        match of {
            Inferred::Element => ck.engine_inferred(ty),
            Inferred::Field(owner) => ck.engine_field_type(owner, ty),
            Inferred::Global(def) => ck.engine_global_type(def, ty),
            Inferred::Result(def) => ck.engine_result_type(def, ty),
        }
    }

    fn named_parameters(
        &self,
        ck: &mut Checker,
        def: DefId,
        params: Vec<Ty>,
        span: Span,
    ) -> Vec<Ty> {
        ck.engine_named_parameters(def, params, span)
    }

    fn accumulator(&self, ck: &mut Checker, target: &Form, value: Expr) -> Expr {
        ck.engine_accumulator(target, value)
    }

    fn is_inferred_int(&self, ck: &mut Checker, ty: Ty) -> bool {
        ck.engine_is_inferred_int(ty)
    }

    fn refuse_cut(&self, ck: &mut Checker, value: &mut Expr, to: Ty) {
        ck.engine_refuse_cut(value, to)
    }

    fn version_for(&self, ck: &mut Checker, def: DefId, args: &mut [Arg]) -> DefId {
        ck.engine_version_for(def, args)
    }

    fn version_wanted(&self, ck: &mut Checker, def: DefId, want: Want, span: Span) -> DefId {
        ck.engine_version_wanted(def, want, span)
    }

    fn passed_type(&self, ck: &mut Checker, want: Want) -> Option<Ty> {
        let is_passed =
            ck.wants_callable(want) || matches!(want, Want::Type(ty) if ck.is_dynamic(ty));
        is_passed.then(|| ck.variant_type())
    }

    // Instances of classes.

    fn coverage(&self, ck: &mut Checker, class: DefId) -> Coverage {
        if ck.is_library(class, "Unfold*") {
            Coverage::EveryType
        } else if ck.is_library(class, "Crossing*") {
            Coverage::Wholes
        } else {
            Coverage::OwnTypes
        }
    }

    fn instance_needs(&self, ck: &mut Checker, wanted: &Constraint) -> Option<Vec<Constraint>> {
        ck.engine_instance_needs(wanted)
    }

    fn method(&self, ck: &mut Checker, method: DefId, args: &[Ty], span: Span) -> Option<DefId> {
        match ck.world[method].parent {
            Some(class) if ck.is_library(class, "Unfold*") => Some(ck.unfolder(args[0], span)),
            _ => ck.engine_method(method, args, span),
        }
    }

    // Refinements.

    fn is_container(&self, ck: &mut Checker, ty: Ty) -> bool {
        ck.container(ty).is_some()
    }

    fn refined_key(
        &self,
        ck: &mut Checker,
        read: &Expr,
        setup: &[Expr],
    ) -> Option<(Refinement, Expr)> {
        ck.engine_key(read, setup)
    }

    fn element_refinement(
        &self,
        ck: &mut Checker,
        read: &Expr,
        setup: &[Expr],
    ) -> Option<Refinement> {
        ck.engine_element_refinement(read, setup)
    }

    // Stored data.

    fn structure(&self, ck: &mut Checker, ty: Ty) -> Option<Structure> {
        ck.engine_structure(ty)
    }

    fn host_node(&self, ck: &mut Checker, ty: Ty) -> Option<Node> {
        ck.engine_leaf(ty).map(leaf_node)
    }

    fn transience(&self, ck: &mut Checker, ty: Ty) -> Option<&'static str> {
        let leaf = ck.engine_leaf(ty)?;
        ck.engine_transience(leaf)
    }

    fn put(&self, ck: &mut Checker, value: Expr, tape: &Expr, depth: &Expr) -> Res<Expr> {
        ck.engine_put(value, tape, depth)
    }

    fn take(&self, ck: &mut Checker, ty: Ty, tape: &Expr) -> Res<Expr> {
        ck.engine_take(ty, tape)
    }

    fn note_shared(&self, ck: &mut Checker, tape: &Expr, value: Expr) -> Expr {
        ck.note_shared(tape, value)
    }

    // The values of top-level definitions.

    fn recomputes(&self, ck: &mut Checker, value: &Expr) -> bool {
        ck.engine_recomputes(value)
    }

    fn is_hidden_state(&self, ck: &mut Checker, ty: Ty) -> bool {
        // A resource does not count, as it is most often a file's.
        ck.as_object(ty).is_some_and(|object| !ck.native_class(object.class).inherits("Resource"))
    }

    fn timing(&self, operation: u32) -> Timing {
        HostOp::by_number(operation).map_or(Timing::InTurn, timing)
    }
}
