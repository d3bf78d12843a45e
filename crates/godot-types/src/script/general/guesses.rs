//! Keeps an `int` that was only inferred from cutting the float in a Variant.
//!
//! A place whose type is not written has an inference variable for its type, even once that is
//! known to be `int`. A Variant that is converted to such a type is tested, and a fraction is an
//! error. If the place is a variable, a lambda's parameter or a result, the function is then checked
//! again with a Variant there, as GDScript has, and that version is kept if it compiles.

use easy_ext::ext;
use rustc_hash::{FxHashMap, FxHashSet};
use turmeric_compiler::check::binding::panic;
use turmeric_compiler::check::body::after;
use turmeric_compiler::checker::{Checker, already_reported};
use turmeric_compiler::declare::globals::def_parts;
use turmeric_compiler::declare::header::{Header, header};
use turmeric_compiler::declare::signature::Signature;
use turmeric_compiler::world::{DefId, ModuleId};
use turmeric_engine_api::{Action, EngineType, HostOp, VariantType};
use turmeric_ir::{Expr, ExprKind, Intrinsic, LocalId, Ty, TyKind};
use turmeric_syntax::{Diagnostic, Name, Span};

use crate::host::operation;
use crate::prelude::*;

/// A place that becomes a Variant may pass its value to another, which the next pass finds.
const MOST_PASSES: usize = 8;

const CUT: &str = "this is a float with a fraction, but goes where an `int` was inferred; \
                   write `float` or `Variant` as the type there, or convert it with `(int ...)`";

/// The places whose types are not written, each known by its name and where that stands.
#[derive(Default)]
pub(crate) struct Guesses {
    /// By the inference variable that is the place's type.
    pub places: FxHashMap<Ty, (Name, Span)>,
    /// Where a Variant becomes an `int` without being asked to.
    pub loose: FxHashSet<Span>,
    /// The places that are `int`s, and have been given such a value.
    pub cut: FxHashSet<(Name, Span)>,
    /// Those that an earlier pass found, which are Variants in this one.
    pub widened: FxHashSet<(Name, Span)>,
}

#[ext(ScriptGeneralGuessesExt)]
pub(crate) impl Checker<'_> {
    /// The type of a place that has none written: an unknown, or else a Variant if it needs one.
    fn engine_guess(&mut self, name: Name, span: Span) -> Ty {
        if self.body.notes().guesses.widened.contains(&(name, span)) {
            return self.variant_type();
        }
        let ty = self.fresh();
        self.engine_note_guess(ty, name, span);
        ty
    }

    /// The same for an unknown that exists already.
    fn engine_note_guess(&mut self, unknown: Ty, name: Name, span: Span) {
        if self.body.notes().guesses.widened.contains(&(name, span)) {
            let variant = self.variant_type();
            self.unify(unknown, variant);
        } else if self.in_script() {
            self.body.notes().guesses.places.insert(unknown, (name, span));
        }
    }

    /// The type of a field or a global that has none written. Others see it, so it stays as it is.
    fn engine_inferred(&mut self, ty: Ty) -> Ty {
        if ty != Ty::INT || !self.in_script() {
            return ty;
        }
        let guess = self.fresh();
        self.unify(guess, ty);
        guess
    }

    /// The type of a global, with each `int` that it does not write marked as inferred.
    fn engine_global_type(&mut self, def: DefId, ty: Ty) -> Ty {
        let form = self.world[def].form.clone();
        let Ok((_, _, None, value)) = def_parts(&form) else { return ty };
        let TyKind::Fn(params, result) = self.types.kind(ty).clone() else {
            return self.engine_inferred(ty);
        };
        let mut params = params.to_vec();
        let lambda = value.as_call().filter(|(head, _)| *head == "fn" || *head == "λ");
        if let Some(Ok(header)) = lambda.map(|(_, rest)| header(rest, value.span, true)) {
            let unwritten = params.iter_mut().zip(&header.parameters);
            for (param, _) in unwritten.filter(|(_, written)| written.ty.is_none()) {
                *param = self.engine_inferred(*param);
            }
        }
        self.types.function(&params, result)
    }

    /// The type of a struct's field, which may be a type argument that was inferred.
    fn engine_field_type(&mut self, owner: Ty, ty: Ty) -> Ty {
        let (owner, held) = (self.resolve(owner), self.shallow(ty));
        match self.types.as_named(owner) {
            Some((_, args)) if held == Ty::INT && args.contains(&held) => {
                self.engine_inferred(held)
            }
            _ => ty,
        }
    }

    /// The type of a call's result. If that is a closure, its parameters may have been inferred.
    fn engine_result_type(&mut self, def: DefId, ty: Ty) -> Ty {
        match self.types.kind(ty).clone() {
            TyKind::Fn(params, result)
                if self.world[def].module != ModuleId::LIBRARY && !self.has_written_result(def) =>
            {
                let params: Vec<Ty> = params.iter().map(|&it| self.engine_inferred(it)).collect();
                self.types.function(&params, result)
            }
            _ => ty,
        }
    }

    /// Notes that the value at `span` is a Variant which becomes an `int` without being asked to.
    fn note_loose(&mut self, to: Ty, span: Span) {
        if to == Ty::INT {
            self.body.notes().guesses.loose.insert(span);
        }
    }

    fn engine_is_inferred_int(&mut self, ty: Ty) -> bool {
        matches!(self.types.kind(ty), TyKind::Infer(_))
            && self.in_script()
            && self.shallow(ty) == Ty::INT
    }

    /// Tests each Variant that has become the `int` which `value` gives to a place of type `to`.
    fn engine_refuse_cut(&mut self, value: &mut Expr, to: Ty) {
        match &mut value.kind {
            _ if self.shallow(value.ty) != Ty::INT => {}
            ExprKind::Block(items) => {
                items.last_mut().into_iter().for_each(|last| self.engine_refuse_cut(last, to))
            }
            ExprKind::If(_, then, otherwise) => {
                [then, otherwise].into_iter().for_each(|arm| self.engine_refuse_cut(arm, to))
            }
            ExprKind::Match(_, arms) => {
                arms.iter_mut().for_each(|arm| self.engine_refuse_cut(&mut arm.body, to))
            }
            ExprKind::Handle { body, clauses, .. } => {
                self.engine_refuse_cut(body, to);
                clauses.iter_mut().for_each(|clause| self.engine_refuse_cut(&mut clause.body, to));
            }
            ExprKind::Host(number, args)
                if self.body.notes().guesses.loose.contains(&value.span) =>
            {
                let Some(op) = HostOp::by_number(*number) else { return };
                let (mut args, variant) = (std::mem::take(args), self.variant_type());
                let loose = if op.action == Action::Convert {
                    args.remove(0)
                } else {
                    let op = HostOp { result: EngineType::Variant, ..op.clone() };
                    operation(op, args, variant, value.span)
                };
                *value = self.whole_number(loose);
                let guesses = &mut self.body.notes().guesses;
                guesses.cut.extend(guesses.places.get(&to));
            }
            _ => {}
        }
    }

    fn whole_number(&mut self, variant: Expr) -> Expr {
        let (span, mut setup) = (variant.span, vec![]);
        let variant = self.hoist(variant, &mut setup);
        let whole = self.unpack(variant.clone(), Ty::INT);
        let whole = self.hoist(whole, &mut setup);
        let numbers =
            vec![self.coerce(whole.clone(), Ty::FLOAT), self.unpack(variant.clone(), Ty::FLOAT)];
        let differs = Expr::intrinsic(Intrinsic::Ne, numbers, Ty::BOOL, span);
        let is_float = self.holds_type(variant, VariantType::Float);
        let is_cut = Expr::branch(is_float, differs, Expr::bool(false, span), Ty::BOOL, span);
        setup.push(Expr::branch(is_cut, panic(CUT, span), Expr::nil(span), Ty::NIL, span));
        after(setup, whole)
    }

    /// The parameters and the body of a definition, and its signature, whose result may have become
    /// a Variant.
    fn definition_body(
        &mut self,
        def: DefId,
        header: &Header,
        signature: &Signature,
    ) -> (Vec<LocalId>, Expr, Signature) {
        let (span, mut result) = (self.world[def].form.span, signature.result);
        let types: Vec<Ty> = signature.params.iter().map(|param| param.ty).collect();
        let (name, is_inferred) = (Name::default(), self.is_unknown(result));
        if is_inferred {
            self.engine_note_guess(result, name, span);
        } else if result == Ty::INT && self.inherits_inferred_result(def) {
            result = self.engine_inferred(result);
        }
        let (mut params, mut body) = self.function_like(header, &types, result, span);
        for _ in 0..MOST_PASSES {
            let is_wrong = self.body.diagnostics.iter().any(Diagnostic::is_error);
            let guesses = &mut self.body.notes().guesses;
            if guesses.cut.is_empty() || is_wrong {
                break;
            }
            guesses.widened.extend(guesses.cut.drain());
            // What the function's own callers have been told cannot change.
            let is_free = is_inferred && !self.world[def].recursive;
            let noted = (self.body.typed_spans.len(), self.body.local_scopes.len());
            let pass = self.attempt(|ck| {
                let wider = if is_free { ck.engine_guess(name, span) } else { result };
                let (params, body) = ck.function_like(header, &types, wider, span);
                let is_widened = ck.shallow(result) == Ty::INT && ck.is_dynamic(wider);
                let fits = is_widened || ck.unify(wider, result);
                fits.then_some((params, body, wider)).ok_or_else(|| already_reported(span))
            });
            let Ok(pass) = pass else {
                self.body.typed_spans.truncate(noted.0);
                self.body.local_scopes.truncate(noted.1);
                break;
            };
            self.body.typed_spans.drain(..noted.0);
            self.body.local_scopes.drain(..noted.1);
            (params, body, result) = pass;
        }
        self.detach_named_callables(&mut body);
        (params, body, Signature { result, ..signature.clone() })
    }
}
