//! Carries a definition's state over an edit that changes its type.
//!
//! Fields and variants are matched by name. A field that is new takes its value from the
//! definition's initialiser, or inside a collection or a sum, starts as zero.

use turmeric_ir::{Arm, Expr, ExprKind, Intrinsic, Pattern, Repr, Ty, Variant};

use super::settle::Stored;
use super::{all, native, set, when};
use crate::checker::Checker;
use crate::world::Namespace;

/// The most conversions that one value may need. A type that holds itself would need any number.
const MAX_CONVERSIONS: usize = 256;

/// A collection in which an entry's place depends on its key, so that it must be built anew.
struct Keyed {
    name: &'static str,
    /// The library's functions to a vector of pairs, and back.
    entries: &'static str,
    build: &'static str,
    /// What `build` needs of the key.
    classes: &'static [&'static str],
}

const KEYED: [Keyed; 3] = [
    Keyed { name: "Map", entries: "map-entries", build: "map-from", classes: &["Eq", "Hash"] },
    Keyed {
        name: "MutableMap",
        entries: "mutmap-entries",
        build: "mutmap-from",
        classes: &["Eq", "Hash"],
    },
    Keyed {
        name: "PriorityQueue",
        entries: "pqueue-entries",
        build: "pqueue-from",
        classes: &["Ord"],
    },
];

impl Checker<'_> {
    /// Replaces the value that has just been computed with what `old` holds, or reports the loss.
    pub(super) fn carry_over(&mut self, stored: &Stored, old: Expr) -> Expr {
        let (fresh, mut allowance) = (&stored.value, MAX_CONVERSIONS);
        if let Some(carried) = self.carried(old, fresh.ty, Some(fresh.clone()), &mut allowance) {
            return set(fresh, carried);
        }
        let fault =
            format!("`{}` starts afresh, as what it held does not fit its new type", stored.name);
        self.report_loss(stored, &fault)
    }

    /// Reports an error at a definition, and goes on.
    pub(super) fn report_loss(&self, stored: &Stored, fault: &str) -> Expr {
        let (span, file) = (stored.span, self.world.files.get(stored.span.file));
        let place = [Expr::str(&file.path, span), Expr::int(file.line(span.start).into(), span)];
        let args = std::iter::once(Expr::str(fault, span)).chain(place).collect();
        native("ledger-report-loss", args, Ty::NIL, span)
    }

    /// `old` and `fresh` may be cloned.
    fn carried(
        &mut self,
        old: Expr,
        to: Ty,
        fresh: Option<Expr>,
        allowance: &mut usize,
    ) -> Option<Expr> {
        let (from, span) = (old.ty, old.span);
        if from == to {
            return Some(old);
        }
        *allowance = allowance.checked_sub(1)?;
        if self.types.as_num(from).is_some() {
            let widens =
                to == Ty::FLOAT || to == Ty::INT && ![Ty::FLOAT, Ty::FLOAT32].contains(&from);
            return widens.then(|| Expr::intrinsic(Intrinsic::Convert, vec![old], to, span));
        }
        if let (Some(elements), Some(wanted)) =
            (self.library_args(from, "Vec"), self.library_args(to, "Vec"))
        {
            return self.carried_vector(old, elements[0], (to, wanted[0]), allowance);
        }
        for keyed in &KEYED {
            if let (Some(_), Some(wanted)) =
                (self.library_args(from, keyed.name), self.library_args(to, keyed.name))
            {
                return self.carried_entries(old, keyed, &wanted, allowance);
            }
        }
        let [before, after] =
            [from, to].map(|ty| Some(self.types.def(self.types.as_named(ty)?.0).clone()));
        let (before, after) =
            before.zip(after).filter(|(before, after)| before.name == after.name)?;
        if matches!(before.repr, Repr::Opaque(_) | Repr::Primitive(_)) {
            return None;
        }
        let fresh = fresh.filter(|_| after.variants().len() == 1);
        let mut arms = vec![];
        for (index, variant) in (0..).zip(before.variants()) {
            let (number, target) =
                (0..).zip(after.variants()).find(|(_, new)| new.name == variant.name)?;
            let types = self.types.field_types(from, index);
            let locals: Vec<_> = types.iter().map(|&ty| self.temporary(ty, false, span)).collect();
            let mut fields = vec![];
            for (at, ty) in self.types.field_types(to, number).into_iter().enumerate() {
                let field = |base: &Expr| ExprKind::Field {
                    base: base.clone().into(),
                    variant: 0,
                    index: at as u32,
                };
                let fresh = fresh.as_ref().map(|base| Expr::new(field(base), ty, span));
                fields.push(match former_field(variant, target, at) {
                    Some(former) => {
                        self.carried(self.read(locals[former], span), ty, fresh, allowance)?
                    }
                    None => fresh.or_else(|| self.new_field(ty, &old))?,
                });
            }
            let pattern = Pattern::Variant(index, locals.into_iter().map(Pattern::Bind).collect());
            let body = Expr::new(ExprKind::Construct(number, fields), to, span);
            arms.push(Arm { pattern, guard: None, body });
        }
        Some(Expr::new(ExprKind::Match(old.into(), arms), to, span))
    }

    pub fn new_field(&mut self, ty: Ty, near: &Expr) -> Option<Expr> {
        let is_plain = self.types.as_num(ty).is_some() || [Ty::BOOL, Ty::STR].contains(&ty);
        let made = match () {
            _ if is_plain || self.library_args(ty, "Option").is_some() => Intrinsic::Zero,
            _ if self.library_args(ty, "Vec").is_some() => Intrinsic::VecOf,
            _ => return self.platform.zero(self, ty, near.span),
        };
        Some(Expr::intrinsic(made, vec![], ty, near.span))
    }

    /// `to` has the types of the new keys and values.
    fn carried_entries(
        &mut self,
        old: Expr,
        keyed: &Keyed,
        to: &[Ty],
        allowance: &mut usize,
    ) -> Option<Expr> {
        let (span, mut steps) = (old.span, vec![]);
        for class in keyed.classes {
            let class = self.library_def(Namespace::Class, class, span).ok()?;
            self.has_instance(class, to[0], span).then_some(())?;
        }
        let from = self.library_args(old.ty, keyed.name)?;
        let [from, to] = [&from[..], to].map(|parts| {
            let pair = self.library_type("Pair", parts, span).ok()?;
            self.library_type("Vec", &[pair], span).ok()
        });
        let entries = Expr { ty: from?, ..self.helper(keyed.entries, [old], span) };
        let entries = self.hoist(entries, &mut steps);
        let entries = self.carried(entries, to?, None, allowance)?;
        steps.push(self.helper(keyed.build, [entries], span));
        Some(Expr::block(steps, span))
    }

    fn carried_vector(
        &mut self,
        old: Expr,
        element: Ty,
        to: (Ty, Ty),
        allowance: &mut usize,
    ) -> Option<Expr> {
        let (span, mut steps) = (old.span, vec![]);
        let operation = |intrinsic, args, ty| Expr::intrinsic(intrinsic, args, ty, span);
        let new = self.hoist(operation(Intrinsic::VecOf, vec![], to.0), &mut steps);
        let length = |vector: &Expr| operation(Intrinsic::VecLen, vec![vector.clone()], Ty::INT);
        let is_full = operation(Intrinsic::Ge, vec![length(&new), length(&old)], Ty::BOOL);
        let mut body = vec![when(is_full, vec![Expr::new(ExprKind::Break, Ty::NEVER, span)])];
        let next =
            self.hoist(operation(Intrinsic::VecGet, vec![old, length(&new)], element), &mut body);
        let next = self.carried(next, to.1, None, allowance)?;
        body.push(operation(Intrinsic::VecPush, vec![new.clone(), next], Ty::NIL));
        let (body, step) = (all(body, span).into(), Expr::nil(span).into());
        steps.extend([Expr::new(ExprKind::Loop { body, step }, Ty::NIL, span), new]);
        Some(Expr::block(steps, span))
    }
}

/// The field of `before` that the field at this index of `after` continues.
fn former_field(before: &Variant, after: &Variant, index: usize) -> Option<usize> {
    match after.fields[index].name {
        None => (index < before.fields.len()).then_some(index),
        name => before.fields.iter().position(|field| field.name == name),
    }
}
