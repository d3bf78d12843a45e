//! The extra register that ends a value of a guarded type: see [`turmeric_ir::Types::guard`].

use smallvec::smallvec;
use turmeric_bytecode::Kind;
use turmeric_ir::{Expr, Repr, Ty};

use super::Lowering;
use crate::ssa::Values;

impl<'a> Lowering<'_, 'a> {
    /// How many guards end a value: its own, and those of the bases of an opaque type.
    pub(super) fn guard_count(&mut self, ty: Ty) -> usize {
        let (mut ty, mut count) = (self.concrete(ty), 0);
        let types = self.program.defs.types();
        while let Some((id, args)) = types.as_named(ty) {
            count += usize::from(types.is_guarded(ty));
            let (&Repr::Opaque(base), args) = (&types.def(id).repr, args.clone()) else { break };
            ty = types.substitute(base, &args);
        }
        count
    }

    /// A value that has just been put together, with null for the guards that it lacks.
    pub(super) fn with_null_guards(&mut self, mut values: Values, ty: Ty) -> Values {
        if self.guard_count(ty) > 0 {
            values.resize(self.layout(ty).kinds.len(), self.zero(Kind::Ref));
        }
        values
    }

    /// The registers of a value that is relabelled, which gains or loses an opaque type's guard.
    pub(super) fn with_guards_of(&mut self, mut values: Values, from: Ty, to: Ty) -> Values {
        let length = values.len() + self.guard_count(to) - self.guard_count(from);
        values.resize(length, self.zero(Kind::Ref));
        values
    }

    pub(super) fn guard_of(&mut self, value: &'a Expr) -> Option<Values> {
        let values = self.value(value)?;
        let guard = values.last().copied().filter(|_| self.guard_count(value.ty) > 0);
        Some(smallvec![guard.unwrap_or_else(|| self.zero(Kind::Ref))])
    }

    pub(super) fn with_guard(&mut self, value: &'a Expr, guard: &'a Expr) -> Option<Values> {
        let (mut values, guard) = (self.value(value)?, self.value(guard)?);
        if let Some(last) = values.last_mut().filter(|_| self.guard_count(value.ty) > 0) {
            *last = guard[0];
        }
        Some(values)
    }
}
