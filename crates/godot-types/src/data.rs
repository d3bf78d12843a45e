//! The engine's side of stored data: its types as leaves, and values as Variants of plain data.

use easy_ext::ext;
use turmeric_compiler::check::coerce::apply;
use turmeric_compiler::check::data::Structure;
use turmeric_compiler::checker::{Checker, Res};
use turmeric_data::Mode;
use turmeric_engine_api::{Action, EngineType, HostOp, VariantType};
use turmeric_ir::{Expr, Intrinsic, Ty};
use turmeric_syntax::{Form, Span};

use super::host::operation;
use crate::prelude::*;

/// A tape is one reference that only the host looks into, as a closure is.
pub(super) const TAPE: EngineType = EngineType::Closure;

#[ext(DataExt)]
pub(crate) impl Checker<'_> {
    /// A value as a Variant of plain data. It panics if the value holds itself.
    fn value_as_data(&mut self, value: Expr, mode: Mode) -> Expr {
        let ty = self.resolve(value.ty);
        self.call_with_mode("value->data*", ty, value, mode)
    }

    /// A Variant of plain data as a `ty`. It panics, naming the place, if the data is not one.
    fn value_from_data(&mut self, data: Expr, ty: Ty, mode: Mode) -> Expr {
        self.call_with_mode("data->value*", ty, data, mode)
    }

    /// As [`Self::value_from_data`], but a `(Result ty cstr)`.
    fn result_from_data(&mut self, data: Expr, ty: Ty, mode: Mode) -> Expr {
        self.call_with_mode("data->result*", ty, data, mode)
    }

    fn call_with_mode(&mut self, name: &str, ty: Ty, value: Expr, mode: Mode) -> Expr {
        let span = value.span;
        let call = self.call_at(name, &[ty], vec![value, Expr::int(mode as i64, span)], span);
        call.unwrap_or_else(|fault| self.fail(fault))
    }

    /// How one of the engine's types is stored. A container of our own types is stored by its parts.
    fn engine_structure(&mut self, ty: Ty) -> Option<Structure> {
        if ty == Ty::ANY {
            return Some(Structure::Host);
        }
        self.godot_kind(ty)?;
        let container = self.container(ty).filter(|found| {
            [found.key, found.element].iter().any(|&part| !self.is_wholly_engines(part))
        });
        Some(match container {
            Some(found) if found.is_keyed() => {
                Structure::Map { key: found.key, value: found.element, keeps_order: true }
            }
            Some(found) => Structure::List(found.element),
            None => self.exact_type(ty).map(|_| Structure::Host)?,
        })
    }

    /// The engine's type that a leaf of stored data is.
    fn engine_leaf(&mut self, ty: Ty) -> Option<EngineType> {
        if ty == Ty::ANY { Some(EngineType::Variant) } else { self.exact_type(ty) }
    }

    /// Whether the engine itself holds a container to this type of element. It does not type
    /// containers inside containers.
    fn is_wholly_engines(&mut self, element: Ty) -> bool {
        self.exact_type(element).is_some_and(|ty| EngineType::from(ty.as_element()) == ty)
            && (self.container(element).is_none()
                || matches!(self.engine_structure(element), Some(Structure::Host)))
    }

    /// What a type is, if its values mean nothing outside this process.
    fn engine_transience(&mut self, ty: EngineType) -> Option<&'static str> {
        match ty {
            EngineType::Builtin(VariantType::Callable) => Some("a function"),
            EngineType::Builtin(VariantType::Signal | VariantType::Rid) => {
                Some("good only while the game runs")
            }
            EngineType::Object(object) => {
                let class = self.native_class(object.class);
                let may_be_resource = class.inherits("Resource")
                    || object.script.is_none() && matches!(class.name, "Object" | "RefCounted");
                let what =
                    if class.inherits("Script") { "code" } else { "an object and no resource" };
                (!may_be_resource || class.inherits("Script")).then_some(what)
            }
            _ => ty.typed_elements()?.into_iter().find_map(|it| self.engine_transience(it.into())),
        }
    }

    fn engine_put(&mut self, value: Expr, tape: &Expr, depth: &Expr) -> Res<Expr> {
        let (structure, span) = (self.engine_structure(value.ty), tape.span);
        let (name, types) = match structure {
            Some(Structure::Host) if let Some(leaf) = self.engine_leaf(value.ty) => {
                let (params, value) = (vec![TAPE, EngineType::INT, leaf], self.crossing(value));
                let op = HostOp { action: Action::PutLeaf, params, result: EngineType::Void };
                return Ok(operation(op, vec![tape.clone(), depth.clone(), value], Ty::NIL, span));
            }
            Some(list @ Structure::List(_)) => ("put-array*", list.parts()),
            map => ("put-dictionary*", map.iter().flat_map(Structure::parts).collect()),
        };
        self.call_at(name, &types, vec![value, tape.clone(), depth.clone()], span)
    }

    fn engine_take(&mut self, ty: Ty, tape: &Expr) -> Res<Expr> {
        let (name, types) = match self.engine_structure(ty) {
            Some(Structure::Host) if let Some(result) = self.engine_leaf(ty) => {
                let op = HostOp { action: Action::TakeLeaf, params: vec![TAPE], result };
                let leaf = if ty == Ty::ANY { self.variant_type() } else { ty };
                return Ok(self.unpack(operation(op, vec![tape.clone()], leaf, tape.span), ty));
            }
            Some(list @ Structure::List(_)) => ("take-array*", list.parts()),
            map => ("take-dictionary*", map.iter().flat_map(Structure::parts).collect()),
        };
        self.call_at(name, &types, vec![tape.clone()], tape.span)
    }

    /// Shows the host a shared value that is about to be put, if the tape takes notes.
    fn note_shared(&mut self, tape: &Expr, value: Expr) -> Expr {
        let (span, nil) = (tape.span, Expr::nil(tape.span));
        if self.is_guarded(value.ty) {
            return nil;
        }
        let params = vec![TAPE, EngineType::Any];
        let op = HostOp { action: Action::NoteShared, params, result: EngineType::Void };
        let operands = vec![tape.clone(), apply(Intrinsic::ToAny, value, Ty::ANY)];
        let takes_notes = self.helper("tape-takes-notes?", [tape.clone()], span);
        Expr::branch(takes_notes, operation(op, operands, Ty::NIL, span), nil, Ty::NIL, span)
    }

    /// The library's `(tape->data* tape)`, `(data->tape* data schema mode)`, `(watch-data* tape data)`
    /// and `(write-back* watch tape)`.
    fn tape_primitive(&mut self, name: &str, args: &[Form], span: Span) -> Res<Expr> {
        let (tape, variant) = (self.library_type("Tape*", &[], span)?, self.variant_type());
        let (action, params, result) = match name {
            "tape->data*" => (Action::EncodeTape, vec![tape], variant),
            "watch-data*" => (Action::WatchData, vec![tape, variant], tape),
            "write-back*" => (Action::WriteBack, vec![tape, tape], Ty::NIL),
            _ => (Action::DecodeTape, vec![variant, Ty::INT, Ty::INT], tape),
        };
        let args = args.iter().zip(&params).map(|(arg, &ty)| self.check(arg, ty)).collect();
        let mut exact = |ty| self.exact_type(ty).unwrap_or(TAPE);
        let params = params.into_iter().map(&mut exact).collect();
        Ok(operation(HostOp { action, params, result: exact(result) }, args, result, span))
    }
}
