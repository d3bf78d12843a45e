//! `any` and unions: a type tag, plain bits and a reference.
//!
//! A value with at most one plain register and one reference is held as it is. Any other is put
//! in a record.

use smallvec::smallvec;
use turmeric_bytecode::{Comparison, Constant, Kind, UnaryOp};
use turmeric_ir::{Ty, TyKind};

use super::Lowering;
use crate::layout::slots;
use crate::ssa::{Label, Space, Value, Values};

fn fits_unboxed(kinds: &[Kind]) -> bool {
    let refs = kinds.iter().filter(|&&kind| kind == Kind::Ref).count();
    refs <= 1 && kinds.len() - refs <= 1
}

impl Lowering<'_, '_> {
    fn is_dynamic(&mut self, ty: Ty) -> bool {
        let kind = self.program.defs.types().kind(ty);
        matches!(kind, TyKind::Any | TyKind::Union(_) | TyKind::Bound(..))
    }

    fn type_tag(&mut self, ty: Ty) -> Value {
        if ty == Ty::NIL {
            return self.zero(Kind::Int);
        }
        let name = self.program.defs.types().short_name(ty).into();
        self.constant(Constant::TypeTag { number: ty.number(), name })
    }

    fn with_kind(&mut self, value: Value, kind: Kind) -> Value {
        if self.builder.graph.kind(value) == kind {
            return value;
        }
        self.builder.unary(UnaryOp::Bits, value, kind)
    }

    /// A value of a concrete type as an `any`.
    pub(super) fn widen(&mut self, values: Values, ty: Ty) -> Values {
        if self.is_dynamic(ty) {
            return values;
        }
        let mut any = smallvec![self.type_tag(ty), self.zero(Kind::Int), self.zero(Kind::Ref)];
        if !fits_unboxed(&self.builder.graph.kinds(&values)) {
            return smallvec![any[0], any[1], self.record(0, values)];
        }
        for value in values {
            if self.builder.graph.is_ref(value) {
                any[2] = value;
            } else {
                any[1] = self.with_kind(value, Kind::Int);
            }
        }
        any
    }

    /// The value of a concrete type that an `any` holds. If it holds another, goes to a label.
    pub(super) fn narrow(&mut self, any: Values, ty: Ty, otherwise: Label) -> Option<Values> {
        let members = match self.program.defs.types().kind(ty) {
            TyKind::Union(members) => members.to_vec(),
            _ => vec![ty],
        };
        if members.iter().any(|&member| self.is_dynamic(member)) {
            return Some(any);
        }
        let held = self.builder.label();
        let mut reached = true;
        for member in members {
            let next = self.builder.label();
            let tag = self.type_tag(member);
            let same = self.builder.compare(Comparison::Eq, any[0], tag);
            self.builder.branch(same, held, next);
            reached = self.builder.place(next).is_some();
            if !reached {
                break;
            }
        }
        if reached {
            self.builder.jump(otherwise, Values::new());
        }
        self.builder.place(held)?;
        if self.is_dynamic(ty) {
            return Some(any);
        }
        let kinds = &self.program.layout(ty).kinds;
        if !fits_unboxed(kinds) {
            return Some(self.load(Space::Frozen, &any[2..], &slots(kinds), kinds));
        }
        let part =
            |&kind: &Kind| if kind == Kind::Ref { any[2] } else { self.with_kind(any[1], kind) };
        Some(kinds.iter().map(part).collect())
    }

    pub(super) fn cast(&mut self, any: Values, ty: Ty) -> Option<Values> {
        self.join(ty, |this, exit| {
            let (wrong, tag) = (this.builder.label(), any[0]);
            if let Some(values) = this.narrow(any, ty, wrong) {
                this.deliver(values, exit);
            }
            if this.builder.place(wrong).is_some() {
                let wanted = format!(", not {}", this.program.defs.types().display(ty));
                let held = this.builder.unary(UnaryOp::TypeName, tag, Kind::Ref);
                let message = [this.string("cast: any holds "), held, this.string(&wanted)];
                this.panic::<()>(&message, &[]);
            }
        })
    }
}
