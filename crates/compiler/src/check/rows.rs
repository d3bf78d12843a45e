//! Holding a function to the effects that its `#fx{...}` row allows.

use rustc_hash::{FxHashMap, FxHashSet};
use turmeric_ir::{EffectId, Expr, ExprKind, LocalId};
use turmeric_syntax::{Diagnostic, Form, Name, Span};

use crate::checker::{Checker, Res};
use crate::declare::functions::header_of;
use crate::declare::header::is_row;
use crate::declare::type_syntax::bare;
use crate::world::{DefId, DefKind, ModuleId, Namespace};

/// Effects that nothing declares or handles.
const TAGS: &[&str] = &["IO", "FS", "Net", "Proc", "Rand", "Unsafe"];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Label {
    Tag(Name),
    Effect(EffectId, Name),
}

/// Each effect that may escape, with where it first does.
type Escaping = Vec<(Label, Span)>;

#[derive(Default)]
struct Search {
    /// What each function called so far lets escape. One still being searched has nothing yet.
    known: FxHashMap<DefId, Vec<Label>>,
    /// Looks into the functions that are called.
    deep: bool,
}

impl Checker<'_> {
    /// Checks the rows of the current module's functions, and of the parameters that they pass to.
    pub(crate) fn check_rows(&mut self) {
        let mut search = Search { deep: true, ..Search::default() };
        for def in self.world[self.body.module].defs.clone() {
            let Some(function) = self.world[def].body.clone() else { continue };
            let row = self.row(def);
            if let Some(Some(allowed)) = self.reported(row) {
                let mut escaping = vec![];
                self.escaping(&function.body, &mut search, &mut escaping);
                self.hold_to(&allowed, escaping, &format!("`{}`", function.name));
            }
            self.check_passed(&function.body, &mut FxHashMap::default(), &mut search);
        }
    }

    fn hold_to(&mut self, allowed: &[Label], escaping: Escaping, owner: &str) {
        for (label, span) in escaping {
            if !self.allows(allowed, label) {
                let (Label::Tag(name) | Label::Effect(_, name)) = label;
                let message = format!(
                    "this performs `{name}`, which the `#fx{{...}}` of {owner} does not allow"
                );
                let other_way = if matches!(label, Label::Tag(_)) { "" } else { ", or handle it" };
                self.report(
                    Diagnostic::error(span, message)
                        .with_help(format!("add `{name}` there{other_way}")),
                );
            }
        }
    }

    /// Holds each function that is passed by name, in place or through a `let` to the row in its
    /// parameter's type.
    fn check_passed<'e>(
        &mut self,
        expr: &'e Expr,
        bound: &mut FxHashMap<LocalId, &'e Expr>,
        search: &mut Search,
    ) {
        let origin = |arg: &'e Expr, bound: &FxHashMap<_, &'e Expr>| match arg.kind {
            ExprKind::Local(local) => bound.get(&local).copied(),
            ExprKind::Function(_) | ExprKind::Lambda(..) => Some(arg),
            _ => None,
        };
        match &expr.kind {
            ExprKind::Let(local, value) => {
                bound.extend(origin(value, bound).map(|function| (*local, function)))
            }
            ExprKind::Call(callee, args) => {
                // Hidden arguments come first, so parameters are counted from the end.
                for (from_end, arg) in args.iter().rev().enumerate() {
                    let Some(function) = origin(arg, bound) else { continue };
                    let Some((name, allowed)) = self.parameter_row(callee.id.into(), from_end)
                    else {
                        continue;
                    };
                    let mut escaping = vec![];
                    match &function.kind {
                        ExprKind::Function(named) => escaping.extend(
                            self.effects_of(named.id.into(), search)
                                .into_iter()
                                .map(|label| (label, arg.span)),
                        ),
                        _ => function
                            .for_each_child(|body| self.escaping(body, search, &mut escaping)),
                    }
                    self.hold_to(&allowed, escaping, &format!("the parameter `{name}`"));
                }
            }
            _ => {}
        }
        expr.for_each_child(|child| self.check_passed(child, bound, search));
    }

    fn parameter_row(&mut self, def: DefId, from_end: usize) -> Option<(Name, Vec<Label>)> {
        let (form, kind) = (self.world[def].form.clone(), self.world[def].kind);
        let parameter = header_of(&form, kind).ok()?.parameters.into_iter().rev().nth(from_end)?;
        let row = bare(parameter.ty.as_ref()?).children().iter().find(|part| is_row(part))?;
        Some((parameter.name, self.labels(row, self.world[def].module).ok()??))
    }

    /// Refuses a `perform` that stands at the top level of a file with no handler round it.
    pub(crate) fn refuse_unhandled(&mut self, statement: &Expr) {
        let mut escaping = vec![];
        self.escaping(statement, &mut Search::default(), &mut escaping);
        for (label, span) in escaping {
            let (Label::Tag(name) | Label::Effect(_, name)) = label;
            self.report(
                Diagnostic::error(span, format!("nothing handles `{name}` here"))
                    .with_help(format!("wrap it: `(handle ... ({name} [...] k) ...)`")),
            );
        }
    }

    /// A function's row, unless it has none or a variable in it stands for any effect.
    fn row(&mut self, def: DefId) -> Res<Option<Vec<Label>>> {
        let (form, kind) = (self.world[def].form.clone(), self.world[def].kind);
        let header = header_of(&form, kind).ok().filter(|_| kind != DefKind::Made);
        header
            .and_then(|header| header.row)
            .map_or(Ok(None), |row| self.labels(row, self.world[def].module))
    }

    fn labels(&mut self, row: &Form, module: ModuleId) -> Res<Option<Vec<Label>>> {
        let mut labels = vec![];
        for (name, span) in
            row.children().iter().filter_map(|form: &Form| Some((form.as_symbol()?, form.span)))
        {
            if name.starts_with(char::is_lowercase) {
                return Ok(None);
            }
            match self.as_seen_from(module, |ck| ck.require(Namespace::Effect, name, span)) {
                Ok(effect) => labels.extend(
                    self.effect(effect)
                        .map(|found| Label::Effect(found.id, self.world[effect].name)),
                ),
                Err(_) if TAGS.contains(&name.as_str()) => {}
                Err(fault) => return Err(fault),
            }
            labels.extend(TAGS.contains(&name.as_str()).then_some(Label::Tag(name)));
        }
        Ok(Some(labels))
    }

    fn allows(&mut self, allowed: &[Label], mut label: Label) -> bool {
        let mut seen = FxHashSet::default();
        while !allowed.contains(&label) {
            let Label::Effect(_, name) = label else { return false };
            let parent =
                self.lookup(Namespace::Effect, name).and_then(|def| self.effect(def)?.parent);
            let Some((def, effect)) = parent.and_then(|def| Some((def, self.effect(def)?))) else {
                return false;
            };
            label = Label::Effect(effect.id, self.world[def].name);
            if !seen.insert(label) {
                return false;
            }
        }
        true
    }

    fn escaping(&mut self, expr: &Expr, search: &mut Search, found: &mut Escaping) {
        let add = |found: &mut Escaping, label, span| {
            if found.iter().all(|(known, _)| *known != label) {
                found.push((label, span));
            }
        };
        match &expr.kind {
            // What a closure performs is charged to no one: its caller may be anywhere.
            ExprKind::Lambda(..) => return,
            ExprKind::LetRec(functions) if search.deep => {
                for (_, lambda) in functions {
                    lambda.for_each_child(|body| self.escaping(body, search, found));
                }
            }
            ExprKind::Handle { body, clauses, .. } => {
                let mut inner = vec![];
                self.escaping(body, search, &mut inner);
                let is_handled = |label| {
                    clauses
                        .iter()
                        .any(|clause| matches!(label, Label::Effect(id, _) if id == clause.effect))
                };
                inner
                    .into_iter()
                    .filter(|(label, _)| !is_handled(*label))
                    .for_each(|(label, span)| add(found, label, span));
                return clauses
                    .iter()
                    .for_each(|clause| self.escaping(&clause.body, search, found));
            }
            ExprKind::Perform { effect, name, otherwise: None, .. } => {
                add(found, Label::Effect(*effect, *name), expr.span)
            }
            ExprKind::Call(callee, _) if search.deep && self.step(expr.span).is_ok() => {
                for label in self.effects_of(callee.id.into(), search) {
                    add(found, label, expr.span);
                }
            }
            _ => {}
        }
        expr.for_each_child(|child| self.escaping(child, search, found));
    }

    fn effects_of(&mut self, def: DefId, search: &mut Search) -> Vec<Label> {
        if let Some(known) = search.known.get(&def) {
            return known.clone();
        }
        search.known.insert(def, vec![]);
        let labels = match self.row(def) {
            Ok(Some(declared)) => declared,
            _ if self.world[def].module == ModuleId::LIBRARY => vec![],
            _ => {
                let mut escaping = vec![];
                if let Some(function) = self.function_body(def) {
                    self.escaping(&function.body, search, &mut escaping);
                }
                escaping.into_iter().map(|(label, _)| label).collect()
            }
        };
        search.known.insert(def, labels.clone());
        labels
    }
}
