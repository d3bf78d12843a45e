//! Inference variables and unification.

use turmeric_ir::{Expr, ExprKind, Pattern, Ty, TyKind, Types};
use turmeric_syntax::{Diagnostic, Name, Span};

use crate::checker::{Checker, Res};
use crate::limits;

/// What is known of each variable. Definitions that wait on each other share it.
#[derive(Default)]
pub(crate) struct Inference {
    solutions: Vec<Option<Ty>>,
    /// The variables solved so far, in order, so that a trial can be undone.
    trail: Vec<u32>,
}

impl Inference {
    pub fn count(&self) -> u32 {
        self.solutions.len() as u32
    }

    fn solve(&mut self, variable: u32, ty: Ty) {
        self.solutions[variable as usize] = Some(ty);
        self.trail.push(variable);
    }

    fn undo_to(&mut self, mark: usize) {
        self.trail.drain(mark..).for_each(|variable| self.solutions[variable as usize] = None);
    }

    /// Replaces solved variables. With a `default`, the others are solved as that.
    ///
    /// Solutions may name each other so that the whole is exponentially large. So the size of each
    /// is added to `grown`, and once that is past the limit the rest is left out.
    fn resolve(&mut self, types: &mut Types, ty: Ty, default: Option<Ty>, grown: &mut u32) -> Ty {
        types.map_variables(ty, &mut |types, variable| {
            let TyKind::Infer(index) = *types.kind(variable) else { return variable };
            match (self.solutions[index as usize], default) {
                (Some(_), _) if *grown > limits::TYPE_SIZE => Ty::ERROR,
                (Some(solution), _) => {
                    *grown = grown.saturating_add(types.size(solution) - 1);
                    self.resolve(types, solution, default, grown)
                }
                (None, Some(default)) => {
                    self.solve(index, default);
                    default
                }
                (None, None) => variable,
            }
        })
    }
}

fn overgrown(span: Span) -> Diagnostic {
    Diagnostic::error(span, format!("this type has grown to more than {} parts", limits::TYPE_SIZE))
}

impl Checker<'_> {
    pub fn fresh(&mut self) -> Ty {
        self.inference.solutions.push(None);
        self.types.intern(TyKind::Infer(self.inference.count() - 1))
    }

    /// The type with its outermost variable replaced, if that is solved.
    pub fn shallow(&mut self, mut ty: Ty) -> Ty {
        loop {
            match self.types.kind(ty) {
                TyKind::Infer(index) => match self.inference.solutions[*index as usize] {
                    Some(solution) => {
                        self.spend(1);
                        ty = solution;
                    }
                    None => return ty,
                },
                TyKind::Apply(..) => return self.resolve(ty),
                _ => return ty,
            }
        }
    }

    /// Like `shallow`, but first learns what it can from the instances that are wanted.
    pub fn known(&mut self, ty: Ty) -> Ty {
        if self.is_unknown(ty) {
            self.solve_pending();
        }
        self.shallow(ty)
    }

    pub fn is_unknown(&mut self, ty: Ty) -> bool {
        let ty = self.shallow(ty);
        matches!(self.types.kind(ty), TyKind::Infer(_))
    }

    pub fn resolve(&mut self, ty: Ty) -> Ty {
        self.resolve_with(ty, None)
    }

    /// The type for good: whatever is still unknown in it is `int`.
    pub fn settle(&mut self, ty: Ty) -> Ty {
        self.resolve_with(ty, Some(Ty::INT))
    }

    #[inline]
    fn resolve_with(&mut self, ty: Ty, default: Option<Ty>) -> Ty {
        if self.types.is_open(ty) { self.resolve_open(ty, default) } else { ty }
    }

    #[inline(never)]
    fn resolve_open(&mut self, ty: Ty, default: Option<Ty>) -> Ty {
        let mut grown = self.types.size(ty);
        if !self.is_halted() && grown <= limits::TYPE_SIZE {
            let resolved = self.inference.resolve(self.types, ty, default, &mut grown);
            self.spend(grown as usize / 2);
            if grown <= limits::TYPE_SIZE {
                return resolved;
            }
        }
        self.halt(overgrown(self.budget.current.place));
        Ty::ERROR
    }

    /// Refuses a type that has grown beyond any use.
    pub(crate) fn check_size(&self, ty: Ty, span: Span) -> Res<Ty> {
        if self.types.size(ty) <= limits::TYPE_SIZE { Ok(ty) } else { Err(overgrown(span)) }
    }

    /// A type as a message shows it.
    pub fn show(&mut self, ty: Ty) -> String {
        let ty = self.resolve(ty);
        self.types.display(ty)
    }

    /// The unsolved variables in a type.
    pub(crate) fn unknowns_in(&mut self, ty: Ty) -> Vec<u32> {
        let (ty, mut found) = (self.resolve(ty), vec![]);
        self.types.map_variables(ty, &mut |types, variable| {
            if let TyKind::Infer(index) = types.kind(variable) {
                found.push(*index);
            }
            variable
        });
        found
    }

    pub fn has_unknowns(&mut self, ty: Ty) -> bool {
        self.types.is_open(ty) && !self.unknowns_in(ty).is_empty()
    }

    /// Makes two types equal, or changes nothing and answers false.
    pub fn unify(&mut self, first: Ty, second: Ty) -> bool {
        self.unify_all([(first, second)])
    }

    pub fn unify_all(&mut self, pairs: impl IntoIterator<Item = (Ty, Ty)>) -> bool {
        let mark = self.inference.trail.len();
        let unified = pairs.into_iter().all(|(first, second)| self.equate(first, second));
        if !unified {
            self.inference.undo_to(mark);
        }
        unified
    }

    /// Runs `work` and then forgets what it unified.
    pub fn hypothetically<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.inference.trail.len();
        let result = work(self);
        self.inference.undo_to(mark);
        result
    }

    /// Runs `work`. If that finds an error, gives the first and leaves no trace.
    pub fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Res<T>) -> Res<T> {
        self.solve_pending();
        let (mark, reported) = (self.inference.trail.len(), self.body.diagnostics.len());
        let (obligations, was_spoiled) = (self.body.obligations.clone(), self.body.is_spoiled);
        let result = work(self);
        self.solve_pending();
        let first = self.body.diagnostics[reported..].iter().find(|found| found.is_error());
        let fault: Diagnostic = match (first, result) {
            (None, Ok(value)) => return Ok(value),
            (Some(first), _) => first.clone(),
            (None, Err(fault)) => fault,
        };
        self.inference.undo_to(mark);
        self.body.diagnostics.truncate(reported);
        (self.body.obligations, self.body.is_spoiled) = (obligations, was_spoiled);
        Err(fault)
    }

    fn equate(&mut self, first: Ty, second: Ty) -> bool {
        use TyKind::{Apply, Error, Fn, Forall, Infer, Named, Union};
        let (first, second) = (self.shallow(first), self.shallow(second));
        self.spend(1);
        if first == second || self.is_halted() {
            return true;
        }
        let (a, b) = (self.types.kind(first).clone(), self.types.kind(second).clone());
        let same_shape = match (&a, &b) {
            // The younger variable points at the older, which may belong to a waiting definition.
            (Infer(x), Infer(y)) if x < y => return self.solve_variable(*y, first),
            (Infer(x), _) => return self.solve_variable(*x, second),
            (_, Infer(y)) => return self.solve_variable(*y, first),
            (Error, _) | (_, Error) => return true,
            (Apply(head, args), Named(..)) => return self.equate_applied(*head, args, second),
            (Named(..), Apply(head, args)) => return self.equate_applied(*head, args, first),
            (Named(x, _), Named(y, _)) => x == y,
            (Fn(x, _), Fn(y, _)) | (Union(x), Union(y)) | (Apply(_, x), Apply(_, y)) => {
                x.len() == y.len()
            }
            (Forall(_), Forall(_)) => true,
            _ => false,
        };
        same_shape && a.children().zip(b.children()).all(|(x, y)| self.equate(x, y))
    }

    fn solve_variable(&mut self, variable: u32, ty: Ty) -> bool {
        let ty = self.resolve(ty);
        let fits = !self.types.is_open(ty) || !self.unknowns_in(ty).contains(&variable);
        if fits {
            self.inference.solve(variable, ty);
        }
        fits
    }

    /// Matches `(f a)` with an applied type, whose free slots are its last unless an instance
    /// head has said otherwise.
    fn equate_applied(&mut self, head: Ty, args: &[Ty], applied: Ty) -> bool {
        let Some((id, given)) = self.types.as_named(applied) else { return false };
        let mut slots = given.to_vec();
        let Some(fixed) = slots.len().checked_sub(args.len()) else { return false };
        let stated = self.world.holes.get(&id);
        let stated = stated.filter(|free| free.iter().filter(|&&free| free).count() == args.len());
        let free: Vec<usize> =
            (0..slots.len()).filter(|&at| stated.map_or(at >= fixed, |free| free[at])).collect();
        let fits = free.iter().zip(args).all(|(&at, &arg)| {
            let slot = std::mem::replace(&mut slots[at], Ty::HOLE);
            self.equate(arg, slot)
        });
        let constructor = self.types.named(id, &slots);
        fits && self.equate(head, constructor)
    }

    /// Turns what is still unknown in these parameter types into type parameters, and the
    /// instances wanted of those into constraints.
    pub(crate) fn generalise(&mut self, params: &[Ty]) {
        self.solve_pending();
        let declared = self.body.generics.len() as u32;
        params.iter().for_each(|&param| self.make_generic(param));
        for obligation in std::mem::take(&mut self.body.obligations) {
            let subject = self.shallow(obligation.constraint.args[0]);
            if !matches!(self.types.kind(subject), TyKind::Param(index, _) if *index >= declared) {
                self.body.obligations.push(obligation);
                continue;
            }
            let mut constraint = obligation.constraint;
            for arg in &mut constraint.args {
                self.make_generic(*arg);
                *arg = self.settle(*arg);
            }
            if !self.body.givens.contains(&constraint) {
                self.body.givens.push(constraint);
            }
        }
    }

    fn make_generic(&mut self, ty: Ty) {
        for variable in self.unknowns_in(ty) {
            let unsolved = self.inference.solutions[variable as usize].is_none();
            if unsolved && variable >= self.body.first_variable {
                let param =
                    self.new_generic(Name::from(&format!("T{}", self.body.generics.len() + 1)));
                self.inference.solve(variable, param);
            }
        }
    }

    /// Settles every type in a tree.
    pub(crate) fn settle_tree(&mut self, expr: &mut Expr) {
        expr.ty = self.settle(expr.ty);
        match &mut expr.kind {
            ExprKind::Call(callee, _) | ExprKind::Function(callee) => {
                callee.type_args.iter_mut().for_each(|ty| *ty = self.settle(*ty));
            }
            ExprKind::Match(_, arms) => {
                arms.iter_mut().for_each(|arm| self.settle_pattern(&mut arm.pattern));
            }
            _ => {}
        }
        expr.for_each_child_mut(|child| self.settle_tree(child));
    }

    fn settle_pattern(&mut self, pattern: &mut Pattern) {
        match pattern {
            Pattern::Variant(_, fields) => {
                fields.iter_mut().for_each(|field| self.settle_pattern(field))
            }
            Pattern::Holds(ty, inner) => {
                *ty = self.settle(*ty);
                self.settle_pattern(inner);
            }
            Pattern::Wildcard | Pattern::Bind(_) | Pattern::Literal(_) => {}
        }
    }
}
