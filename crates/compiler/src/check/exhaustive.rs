//! Finding a value that no arm of a `match` takes.
//!
//! The arms form a matrix with a column for each part of the value still to be examined. Either
//! the first column names every case of its type, and each is tried in turn, or one is missing.

use rustc_hash::{FxHashMap, FxHashSet};
use turmeric_ir::{Arm, Literal, Pattern, Ty, TyKind};
use turmeric_syntax::{Diagnostic, Span};

use crate::checker::{Checker, Res};
use crate::declare::signature::Param;
use crate::limits;
use crate::world::{DefId, DefKind};

/// The patterns of one arm, the next to be examined last.
type Row<'p> = Vec<&'p Pattern>;

const WILDCARD: &Pattern = &Pattern::Wildcard;

/// One of the finitely many shapes of a type.
struct Case {
    key: Key,
    name: String,
    fields: Vec<Ty>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Variant(u32),
    Bool(bool),
    Member(Ty),
}

/// The case that a pattern asks for and its parts, or `None` if it is no such pattern.
fn shape(pattern: &Pattern) -> Option<(Key, &[Pattern])> {
    match pattern {
        Pattern::Variant(variant, fields) => Some((Key::Variant(*variant), fields)),
        Pattern::Literal(Literal::Bool(value)) => Some((Key::Bool(*value), &[])),
        Pattern::Holds(ty, inner) => Some((Key::Member(*ty), std::slice::from_ref(inner))),
        _ => None,
    }
}

pub(super) fn takes_all(pattern: &Pattern) -> bool {
    matches!(pattern, Pattern::Wildcard | Pattern::Bind(_))
}

/// The rows that ask for each case in their first column, and under `None` those that take all.
fn by_case<'r, 'p>(rows: &'r [Row<'p>]) -> FxHashMap<Option<Key>, Vec<&'r Row<'p>>> {
    let mut groups: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (row, first) in rows.iter().filter_map(|row| Some((row, row.last()?))) {
        let key = shape(first).map(|(key, _)| key);
        if key.is_some() || takes_all(first) {
            groups.entry(key).or_default().push(row);
        }
    }
    groups
}

/// A row that fits a case, with the case's fields in place of its first column.
fn specialise<'p>(row: &Row<'p>, arity: usize) -> Row<'p> {
    let mut row = row.clone();
    match row.pop().and_then(shape) {
        Some((_, fields)) => row.extend(fields.iter().rev()),
        None => row.extend(std::iter::repeat_n(WILDCARD, arity)),
    }
    row
}

impl Checker<'_> {
    pub(super) fn check_exhaustive(
        &mut self,
        arms: &[Arm],
        ty: Ty,
        named_enum: Option<DefId>,
        span: Span,
    ) -> Res<()> {
        let unguarded = arms.iter().filter(|arm| arm.guard.is_none());
        let rows: Vec<Row> = unguarded.map(|arm| vec![&arm.pattern]).collect();
        let mut steps = 0;
        let uncovered = self.uncovered(&rows, &[ty], &mut steps, span);
        self.spend(steps / 2);
        let Some(mut missing) = uncovered?.and_then(|mut parts| parts.pop()) else { return Ok(()) };
        if let Some(def) = named_enum.filter(|_| self.shallow(ty) == Ty::INT) {
            let value_of = |row: &Row| match row[0] {
                Pattern::Literal(Literal::Int(value)) => Some(*value),
                _ => None,
            };
            let taken: FxHashSet<i64> = rows.iter().filter_map(value_of).collect();
            let is_missing = |member: &DefId| match self.world[*member].kind {
                DefKind::Constant(value) => !taken.contains(&value),
                _ => false,
            };
            let Some(member) = self.world[def].children.iter().copied().find(is_missing) else {
                return Ok(());
            };
            missing = self.world[member].name.to_string();
        }
        let (message, help) = match missing.as_str() {
            "_" => (
                format!("this `match` does not cover every `{}`", self.show(ty)),
                "end it with `_ result`".into(),
            ),
            _ => (
                format!("this `match` does not cover `{missing}`"),
                format!("add an arm for `{missing}`, or end with `_ result`"),
            ),
        };
        let guards = if arms.iter().any(|arm| arm.guard.is_some()) {
            "; an arm with a guard covers nothing"
        } else {
            ""
        };
        Err(Diagnostic::error(span, message).with_help(help + guards))
    }

    /// A value for each column, in the columns' order, that together fit no row.
    fn uncovered(
        &mut self,
        rows: &[Row],
        columns: &[Ty],
        steps: &mut usize,
        span: Span,
    ) -> Res<Option<Vec<String>>> {
        self.step(span)?;
        let is_whole = *steps == 0;
        *steps += 1 + rows.len().max(1) * columns.len();
        if *steps > limits::MATCH_STEPS {
            return Err(Diagnostic::error(span, "this `match` is too intricate to check")
                .with_help("split it, or end it with `_ result`"));
        }
        if rows.iter().any(|row| row.iter().all(|pattern| takes_all(pattern))) {
            return Ok(None);
        }
        let Some((&ty, rest)) = columns.split_last() else { return Ok(Some(vec![])) };
        let examined = rows.iter().find_map(|row| shape(row.last()?));
        let cases = match examined {
            // A GADT keeps this field as `any`, though its constructor has fixed the type.
            Some((Key::Member(member), _)) if ty == Ty::HOLE => {
                vec![Case { key: Key::Member(member), name: "_".into(), fields: vec![member] }]
            }
            Some(_) => self.cases(ty, span),
            None if rows.is_empty() && is_whole => self.cases(ty, span),
            None => vec![],
        };
        let groups = by_case(rows);
        let group = |key| groups.get(&key).into_iter().flatten();
        if cases.is_empty() {
            let rows: Vec<Row> = group(None).map(|row| specialise(row, 0)).collect();
            let mut found = self.uncovered(&rows, rest, steps, span)?;
            found.iter_mut().for_each(|parts| parts.push("_".into()));
            return Ok(found);
        }
        for case in cases {
            let fitting = group(Some(case.key)).chain(group(None));
            let rows: Vec<Row> = fitting.map(|row| specialise(row, case.fields.len())).collect();
            let columns: Vec<Ty> = rest.iter().chain(case.fields.iter().rev()).copied().collect();
            if let Some(mut parts) = self.uncovered(&rows, &columns, steps, span)? {
                let fields: String =
                    parts.drain(rest.len()..).rev().map(|part| format!(" {part}")).collect();
                parts.push(match case.key {
                    Key::Variant(_) => format!("({}{fields})", case.name),
                    Key::Member(_) if fields != " _" => fields[1..].to_string(),
                    _ => case.name,
                });
                return Ok(Some(parts));
            }
        }
        Ok(None)
    }

    /// The shapes of a type, or none if it has too many to list.
    fn cases(&mut self, ty: Ty, span: Span) -> Vec<Case> {
        let ty = self.resolve(ty);
        match self.types.kind(ty).clone() {
            TyKind::Bool => [true, false]
                .map(|value| Case {
                    key: Key::Bool(value),
                    name: value.to_string(),
                    fields: vec![],
                })
                .into(),
            TyKind::Union(members) => {
                let case = |&member| Case {
                    key: Key::Member(member),
                    name: format!("(_ : {})", self.types.display(member)),
                    fields: vec![member],
                };
                members.iter().map(case).collect()
            }
            _ => {
                let constructors = self.data_of(ty).map(|(_, data)| data.constructors.clone());
                let numbered = constructors.into_iter().flatten().enumerate();
                numbered
                    .filter_map(|(variant, def)| self.variant_case(ty, variant as u32, def, span))
                    .collect()
            }
        }
    }

    /// A variant, unless its constructor cannot make a value of this type.
    fn variant_case(&mut self, ty: Ty, variant: u32, def: DefId, span: Span) -> Option<Case> {
        let stored = self.types.field_types(ty, variant);
        let fields = self.scoped(span, |ck| {
            ck.hypothetically(|ck| {
                let (signature, variables) = ck.instantiate(def, span).ok()?;
                (ck.unify(signature.result, ty)
                    || ck.assume_variant(signature.result, ty, &variables))
                .then(|| {
                    let field = |(param, stored): (&Param, Ty)| match ck.resolve(param.ty) {
                        actual if stored == Ty::ANY && actual != Ty::ANY => Ty::HOLE,
                        actual => actual,
                    };
                    signature.params.iter().zip(stored).map(field).collect()
                })
            })
        })?;
        Some(Case { key: Key::Variant(variant), name: self.world[def].name.to_string(), fields })
    }
}
