//! Pattern matching.
//!
//! Arms are tried in order. A run of arms that each test the subject's variant, or compare it with
//! an integer, is entered through one table when that is worth it.

use rustc_hash::{FxHashMap, FxHashSet};
use turmeric_bytecode::{BinaryOp, Comparison, Kind, UnaryOp};
use turmeric_ir::{Arm, Expr, Literal, Pattern, Ty};
use turmeric_syntax::Span;

use super::Lowering;
use super::control::Exit;
use crate::layout::{Layout, Shape};
use crate::ssa::{Label, Value, Values};

/// The fewest cases that get a table.
const MIN_TABLE_CASES: usize = 4;
/// The most entries that a table may have for each case.
const MAX_TABLE_SPREAD: usize = 4;

/// The value being matched.
struct Subject {
    values: Values,
    ty: Ty,
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn run_match(
        &mut self,
        subject: &'a Expr,
        mut arms: &'a [Arm],
        span: Span,
        exit: Exit,
    ) -> Option<()> {
        let subject = Subject { values: self.value(subject)?, ty: self.concrete(subject.ty) };
        let layout = self.program.layout(subject.ty);
        let variant_count = self.variant_count(&layout);
        // The variants that earlier arms take whatever they hold.
        let mut taken = FxHashSet::default();
        while !arms.is_empty() {
            let mut keys: Vec<i64> =
                arms.iter().map_while(|arm| self.key(&arm.pattern, &layout)).collect();
            let (run, rest) = arms.split_at(keys.len().max(1));
            arms = rest;
            self.at(span);
            if !is_dense(&keys) {
                keys.clear();
                for arm in run {
                    let next = self.builder.label();
                    let certain = matches!(arm.pattern, Pattern::Variant(variant, _)
                        if taken.len() + 1 == variant_count && !taken.contains(&variant));
                    self.arm(arm, &subject, certain, next, exit);
                    taken.extend(wholly_taken(arm));
                    self.builder.place(next)?;
                }
            } else {
                taken.extend(run.iter().filter_map(wholly_taken));
                self.table(run, &keys, &subject, exit)?;
            }
        }
        self.at(span);
        self.fail("no arm of this `match` fits the value")
    }

    /// The integer or the tag that a pattern needs its subject to have.
    fn key(&mut self, pattern: &Pattern, layout: &Layout) -> Option<i64> {
        match (pattern, &layout.shape) {
            (Pattern::Literal(Literal::Int(value)), _) if layout.kinds == [Kind::Int] => {
                Some(*value)
            }
            (Pattern::Variant(variant, _), Shape::Flat(_)) => Some((*variant).into()),
            (Pattern::Variant(variant, _), Shape::Record { ty, .. }) => {
                Some(self.program.records(*ty).variants[*variant as usize].tag.into())
            }
            _ => None,
        }
    }

    /// Enters arms by their keys, and goes on if none fits.
    fn table(
        &mut self,
        arms: &'a [Arm],
        keys: &[i64],
        subject: &Subject,
        exit: Exit,
    ) -> Option<()> {
        let end = self.builder.label();
        let mut first_with_key = FxHashMap::default();
        let mut labels = vec![(end, end); arms.len()];
        for (&key, labels) in keys.iter().zip(&mut labels).rev() {
            let entry = self.builder.label();
            *labels = (entry, first_with_key.insert(key, entry).unwrap_or(end));
        }
        let (least, greatest) = (*keys.iter().min()?, *keys.iter().max()?);
        let least = if (0..MIN_TABLE_CASES as i64).contains(&least) { 0 } else { least };
        let cases: Vec<Label> = (least..=greatest)
            .map(|key| first_with_key.get(&key).copied().unwrap_or(end))
            .collect();
        let (key, least) = (self.tag(subject.values[0]), self.int(least));
        let index = self.builder.binary(BinaryOp::Sub, key, least);
        self.builder.switch(index, &cases, end);
        for (arm, (entry, next)) in arms.iter().zip(labels) {
            if self.builder.place(entry).is_some() {
                self.arm(arm, subject, true, next, exit);
            }
        }
        self.builder.place(end).map(drop)
    }

    fn tag(&mut self, first_register: Value) -> Value {
        if self.builder.graph.is_ref(first_register) {
            self.builder.unary(UnaryOp::Tag, first_register, Kind::Int)
        } else {
            first_register
        }
    }

    /// `keyed` says that the subject is known to have the pattern's key.
    fn arm(&mut self, arm: &'a Arm, subject: &Subject, keyed: bool, next: Label, exit: Exit) {
        let (watched, line) = (self.watched.depth(), self.watched.line);
        let passes = |this: &mut Self| {
            this.pattern(&arm.pattern, subject, keyed, next)?;
            let Some(guard) = &arm.guard else { return Some(()) };
            let yes = this.builder.label();
            this.statement(guard, Exit::Test { yes, no: next });
            this.builder.place(yes).map(drop)
        };
        if passes(self).is_some() {
            self.statement(&arm.body, exit);
        }
        self.watched.truncate(watched);
        self.watched.line = line;
    }

    /// Goes on with the pattern's locals bound if it fits, and otherwise to a label.
    fn pattern(
        &mut self,
        pattern: &Pattern,
        subject: &Subject,
        keyed: bool,
        next: Label,
    ) -> Option<()> {
        match pattern {
            Pattern::Wildcard => {}
            Pattern::Bind(local) => self.bind(*local, subject.values.clone()),
            Pattern::Literal(_) if keyed => {}
            Pattern::Literal(literal) => {
                let layout = self.program.layout(subject.ty);
                let literal = self.literal(literal, &layout.kinds);
                let equal = self.equal(&layout, &subject.values, &literal);
                self.builder.require(equal, next)?;
            }
            Pattern::Variant(variant, fields) => {
                let layout = self.program.layout(subject.ty);
                if !keyed && self.variant_count(&layout) > 1 {
                    let holds = self.holds_variant(subject.values[0], &layout, *variant);
                    self.builder.require(holds, next)?;
                }
                for (index, field) in fields.iter().enumerate() {
                    if !matches!(field, Pattern::Wildcard) {
                        let (ty, values) =
                            self.field(&subject.values, &layout, *variant as usize, index);
                        self.pattern(field, &Subject { values, ty }, false, next)?;
                    }
                }
            }
            Pattern::Holds(ty, inner) => {
                let ty = self.concrete(*ty);
                let any = self.widen(subject.values.clone(), subject.ty);
                let values = self.narrow(any, ty, next)?;
                self.pattern(inner, &Subject { values, ty }, false, next)?;
            }
        }
        Some(())
    }

    fn variant_count(&mut self, layout: &Layout) -> usize {
        match layout.shape {
            Shape::Flat(ref variants) => variants.len(),
            Shape::Record { ty, .. } => self.program.records(ty).variants.len(),
            _ => 0,
        }
    }

    fn holds_variant(&mut self, first_register: Value, layout: &Layout, variant: u32) -> Value {
        let mut wanted = variant;
        if let Shape::Record { ty, .. } = layout.shape {
            let records = self.program.records(ty);
            let is_null = records.null == Some(variant);
            if is_null || records.null.is_some() && records.variants.len() == 2 {
                let test = if is_null { Comparison::Eq } else { Comparison::Ne };
                let null = self.zero(Kind::Ref);
                return self.builder.compare(test, first_register, null);
            }
            wanted = records.variants[variant as usize].tag;
        }
        let (tag, wanted) = (self.tag(first_register), self.int(wanted.into()));
        self.builder.compare(Comparison::Eq, tag, wanted)
    }
}

fn is_dense(keys: &[i64]) -> bool {
    let (Some(least), Some(greatest)) = (keys.iter().min(), keys.iter().max()) else {
        return false;
    };
    keys.iter().collect::<FxHashSet<_>>().len() >= MIN_TABLE_CASES
        && greatest.abs_diff(*least) < (keys.len() * MAX_TABLE_SPREAD) as u64
}

/// The variant of which an arm takes every value.
fn wholly_taken(arm: &Arm) -> Option<u32> {
    let Pattern::Variant(variant, fields) = &arm.pattern else { return None };
    let always_fits = |field: &Pattern| matches!(field, Pattern::Wildcard | Pattern::Bind(_));
    (arm.guard.is_none() && fields.iter().all(always_fits)).then_some(*variant)
}
