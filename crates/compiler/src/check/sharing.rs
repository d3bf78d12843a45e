//! Refinements of values that several names share, such as a vector and what it holds.
//!
//! A name for a part of a refined value is held to that part's refinement. Code that knows nothing
//! of the refinement may get the value too, so it is checked again when a call gives it back, and
//! each element is checked as it is taken out. None of this adds anything to unrefined code.

use turmeric_ir::{Expr, ExprKind, Intrinsic, LocalId, Pattern, Ty, TyKind};
use turmeric_syntax::Span;

use super::body::{after, discard};
use super::refinement::Refinement;
use crate::checker::Checker;
use crate::declare::signature::Signature;
use crate::world::{DefId, DefKind, ModuleId};

impl Checker<'_> {
    /// Whether a value of this type can be changed through another name for it.
    fn is_shared(&mut self, ty: Ty) -> bool {
        let ty = self.shallow(ty);
        let is_one_of = |ck: &mut Self, names: &[&str]| {
            names.iter().any(|name| ck.library_args(ty, name).is_some())
        };
        self.is_heap(ty) && !is_one_of(self, &["Cons"])
            || is_one_of(self, &["Vec", "MutableSet", "PriorityQueue"])
            || self.platform.is_container(self, ty)
    }

    /// As much of a refinement as another name for the value could break.
    fn breakable(&mut self, ty: Ty, refinement: &Refinement) -> Option<Refinement> {
        let ty = self.shallow(ty);
        if self.is_shared(ty) {
            return Some(refinement.clone());
        }
        if self.is_checked_later(ty) {
            return None;
        }
        let children = Vec::from_iter(self.types.kind(ty).children());
        let parts = children.into_iter().zip(&refinement.parts);
        let parts = parts.map(|(ty, part)| self.breakable(ty, part.as_ref()?));
        Refinement::of_parts(parts.collect())
    }

    /// Holds a new name for a value to the refinement of the place that it came from.
    pub(super) fn note_alias(&mut self, local: LocalId, refinement: Option<Refinement>) {
        let Some(mut refinement) = refinement else { return };
        // The struct that it came from may have been replaced by the time that a test runs.
        refinement.keep_predicates(&|predicate| {
            predicate.fields.iter().all(|(_, read)| self.is_fixed(read))
        });
        let kept = match self.is_shared(self.local(local).ty) {
            true => Some(refinement),
            false => Refinement::of_parts(refinement.parts),
        };
        if let Some(kept) = kept {
            self.body.refined.locals.entry(local).or_insert(kept);
        }
    }

    /// Whether a path leads to the same struct for as long as its root is in scope.
    fn is_fixed(&self, path: &Expr) -> bool {
        match &path.kind {
            ExprKind::Local(local) => !self.local(*local).mutable,
            ExprKind::Field { base, .. } => self.is_fixed(base),
            _ => false,
        }
    }

    /// As `note_alias`, for each name that a pattern binds.
    pub(super) fn note_pattern(&mut self, pattern: &Pattern, ty: Ty, whole: Option<Refinement>) {
        match pattern {
            Pattern::Bind(local) => self.note_alias(*local, whole),
            Pattern::Holds(held, inner) => {
                let mut members = whole.into_iter().flat_map(|union| union.members);
                let member = members.find(|(ty, _)| ty == held).and_then(|(_, found)| found);
                self.note_pattern(inner, *held, member);
            }
            Pattern::Variant(variant, patterns) => {
                let ty = self.shallow(ty);
                if self.types.as_named(ty).is_none() {
                    return;
                }
                let types = self.types.field_types(ty, *variant);
                for (index, (pattern, field)) in (0..).zip(patterns.iter().zip(types)) {
                    let found = self.matched_refinement(ty, (*variant, index), whole.as_ref());
                    self.note_pattern(pattern, field, found);
                }
            }
            Pattern::Wildcard | Pattern::Literal(_) => {}
        }
    }

    /// An element that has been taken out of a refined collection. What it holds in turn is checked
    /// when that is taken out.
    pub fn taken_out(&mut self, element: Expr, refinement: Option<&Refinement>) -> Expr {
        let Some(refinement) = refinement else { return element };
        let mut due = refinement.clone();
        if self.breakable(element.ty, &Refinement { predicates: vec![], ..due.clone() }).is_some()
            || self.is_checked_later(element.ty)
        {
            due.parts.clear();
        }
        self.labelled(element, refinement.clone(), Some(&due))
    }

    /// A value that is known to have a refinement, of which `due` is checked now.
    fn labelled(&mut self, value: Expr, refinement: Refinement, due: Option<&Refinement>) -> Expr {
        let span = value.span;
        if matches!(value.ty, Ty::NEVER | Ty::ERROR) {
            return value;
        }
        let local = self.temporary(value.ty, false, span);
        self.body.refined.locals.insert(local, refinement);
        let value = self.enforce(value, due, &[]);
        after(vec![Expr::bind(local, value)], self.read(local, span))
    }

    /// The refinement of what `for-each` visits in a collection, if that has this type.
    pub(super) fn visited_refinement(&mut self, collection: &Expr) -> Option<(Ty, Refinement)> {
        let part = self.declared_refinement(collection, &[])?.part(0)?.clone();
        let ty = self.resolve(collection.ty);
        let element = self.types.kind(ty).children().next()?;
        (!self.is_checked_later(ty)).then_some((element, part))
    }

    /// Marks a check of a whole container, which a use of one element can do without.
    pub fn scan(&mut self, check: Expr) -> Expr {
        let marker = self.temporary(Ty::NIL, false, check.span);
        self.body.refined.scans.push(marker);
        Expr::bind(marker, check)
    }

    pub fn skip_scan(&self, container: &mut Expr) {
        if let ExprKind::Block(items) = &mut container.kind {
            let scans = &self.body.refined.scans;
            items.retain(|item| !matches!(&item.kind, ExprKind::Let(it, _) if scans.contains(it)));
        }
    }

    /// The call that is written at `span`, with what its refined arguments need.
    pub fn watched(&mut self, mut call: Expr, span: Span) -> Expr {
        if call.span != span || self.body.module == ModuleId::LIBRARY {
            return call;
        }
        match &mut call.kind {
            ExprKind::Block(items) => {
                let last = items.pop().map(|last| self.watched(last, span));
                items.extend(last);
                call
            }
            ExprKind::Intrinsic(Intrinsic::VecGet | Intrinsic::VecPop, args) => {
                let whole = self.declared_refinement(&args[0], &[]);
                self.taken_out(call, whole.as_ref().and_then(|whole| whole.part(0)))
            }
            ExprKind::CallValue(callee, _) => {
                // A local function may be a loop, whose calls have to stay tail calls.
                let is_open = matches!(callee.kind, ExprKind::Local(local)
                    if self.body.refined.open_functions.contains(&local));
                if is_open { call } else { self.rechecking(call, None) }
            }
            ExprKind::Call(callee, _) => match DefId::from(callee.id) {
                def if self.world[def].module == ModuleId::LIBRARY => self.library_call(call, def),
                def if self.world[def].kind == DefKind::Made => call,
                def => self.rechecking(call, Some(def)),
            },
            _ => call,
        }
    }

    /// A call, and then a check of each argument that the callee could change without knowing its
    /// refinement.
    pub fn rechecking(&mut self, mut call: Expr, def: Option<DefId>) -> Expr {
        let (span, mut steps, mut due) = (call.span, vec![], vec![]);
        let (ExprKind::Call(_, args) | ExprKind::CallSlot(_, args) | ExprKind::CallValue(_, args)) =
            &call.kind
        else {
            return call;
        };
        // Counted from the end, since a method's instance comes before its parameters.
        for (back, arg) in args.iter().rev().enumerate() {
            let Some(declared) = self.declared_refinement(arg, &[]) else { continue };
            let signature = def.and_then(|def| self.signature(def));
            let param = signature.as_ref().and_then(|found| found.params.iter().rev().nth(back));
            if !param.and_then(|it| it.refinement.as_ref()).is_some_and(|it| it.is_same(&declared))
            {
                due.extend(self.breakable(arg.ty, &declared).map(|found| (back, found)));
            }
        }
        if due.is_empty() || matches!(call.ty, Ty::NEVER | Ty::ERROR) {
            return call;
        }
        let mut operands = vec![];
        call.for_each_child_mut(|operand| {
            *operand = self.hoist(std::mem::replace(operand, Expr::nil(span)), &mut steps);
            operands.push(Expr { span, ..operand.clone() });
        });
        let result = self.hoist(call, &mut steps);
        for (back, refinement) in due.into_iter().rev() {
            let arg = operands[operands.len() - 1 - back].clone();
            steps.push(discard(self.enforce(arg, Some(&refinement), &[])));
        }
        after(steps, result)
    }

    /// A call of the library's, whose result may be a part of its first argument.
    fn library_call(&mut self, mut call: Expr, def: DefId) -> Expr {
        let ExprKind::Call(_, args) = &mut call.kind else { return call };
        let whole = args.first().and_then(|first| self.declared_refinement(first, &[]));
        let Some((whole, signature)) = whole.and_then(|it| Some((it, self.signature(def)?))) else {
            return call;
        };
        let (name, ty) = (self.world[def].name, self.resolve(args[0].ty));
        if matches!(name.as_str(), "len" | "empty?") {
            self.skip_scan(&mut args[0]);
        }
        if self.is_checked_later(ty) {
            return call;
        }
        let children = Vec::from_iter(self.types.kind(ty).children());
        let inner: Vec<_> = (children.iter().zip(&whole.parts))
            .map(|(&ty, part)| self.breakable(ty, part.as_ref()?))
            .collect();
        let (all, shared) = (Refinement::of_parts(whole.parts), Refinement::of_parts(inner));
        let is_function = |ty| matches!(self.types.kind(ty), TyKind::Fn(..));
        let calls_back = signature.params.iter().any(|param| is_function(param.ty));
        // A function that is given the elements can change them.
        if calls_back && shared.is_some() {
            call = self.rechecking(call, None);
        }
        let is_indexed = matches!(name.as_str(), "at" | "lookup" | "get-or");
        if is_indexed && children.last().is_none_or(|&it| !self.is_element(call.ty, it)) {
            return call;
        }
        let is_one = matches!(self.types.kind(signature.result), TyKind::Param(..))
            || self.library_args(signature.result, "Option").is_some();
        let has_fallback = signature.params[1..].iter().any(|param| param.ty == signature.result);
        if is_one && !has_fallback {
            let found = all.and_then(|all| self.result_refinement(&signature, is_indexed, &all));
            return self.taken_out(call, found.as_ref());
        }
        // A new collection is no refined place, but what it shares with the old one still is.
        match shared.and_then(|it| self.result_refinement(&signature, is_indexed, &it)) {
            Some(found) => self.labelled(call, found, None),
            None => call,
        }
    }

    /// Whether a result is an element of this type, or an `Option` of one.
    fn is_element(&mut self, result: Ty, element: Ty) -> bool {
        let result = self.resolve(result);
        result == element || self.library_args(result, "Option").is_some_and(|it| it[0] == element)
    }

    /// What a generic function's result has from its first argument. Such a function cannot make
    /// values of a type variable, so they come from there unless another parameter brings some.
    fn result_refinement(
        &mut self,
        signature: &Signature,
        is_indexed: bool,
        first: &Refinement,
    ) -> Option<Refinement> {
        let mut parts = vec![None; signature.generics.len()];
        for (index, variable) in self.types.kind(signature.params[0].ty).children().enumerate() {
            let brings = |ty: Ty| match self.types.kind(ty) {
                TyKind::Fn(_, result) => self.type_holds(*result, variable),
                _ => ty != signature.result && self.type_holds(ty, variable),
            };
            if let TyKind::Param(at, _) = self.types.kind(variable)
                && !signature.params[1..].iter().any(|param| brings(param.ty))
            {
                parts[*at as usize] = first.part(index).cloned();
            }
        }
        if let Some(element) = parts.last_mut().filter(|_| is_indexed) {
            *element = first.parts.last().cloned().flatten();
        }
        self.field_refinement(signature.result, &Refinement { parts, ..Refinement::default() })
    }
}
