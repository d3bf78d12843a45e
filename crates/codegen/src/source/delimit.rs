//! Makes lambdas of the code that the runtime calls: defers, handled bodies and clauses.
//!
//! Afterwards each `Defer`, each `Handle`'s body and each clause's body holds a `Lambda`. A
//! clause's lambda takes the continuation last, unless the clause always ends by resuming: then it
//! takes only the effect's arguments, and gives what it would have resumed with.

use turmeric_ir::{
    Clause, EffectId, Expr, ExprKind, Function, Intrinsic, Local, LocalId, Ty, TyKind, Types,
};
use turmeric_syntax::{Name, Span};

/// The rewritten function, or `None` if it has nothing to rewrite.
///
/// `escapes` counts the private effects made so far, which are numbered down from the top.
pub fn delimit(function: &Function, types: &mut Types, escapes: &mut u32) -> Option<Function> {
    if !contains(&function.body, &|kind| {
        matches!(kind, ExprKind::Defer(_) | ExprKind::Handle { .. })
    }) {
        return None;
    }
    let mut function = function.clone();
    Delimiter { locals: &mut function.locals, types, escapes }
        .visit(&mut function.body, function.result);
    Some(function)
}

fn contains(expr: &Expr, wanted: &impl Fn(&ExprKind) -> bool) -> bool {
    let mut found = wanted(&expr.kind);
    expr.for_each_child(|child| found = found || contains(child, wanted));
    found
}

fn take(expr: &mut Expr) -> Expr {
    std::mem::replace(expr, Expr::nil(expr.span))
}

struct Delimiter<'a> {
    locals: &'a mut Vec<Local>,
    types: &'a mut Types,
    escapes: &'a mut u32,
}

/// The ways out of one `Handle`, and the variables that tell the code after it which was taken.
struct Escape {
    effect: EffectId,
    way: LocalId,
    returned: LocalId,
    /// Each is numbered by its position, from 1.
    ways: Vec<Expr>,
}

impl Delimiter<'_> {
    /// `result` is the type that a `Return` here gives.
    fn visit(&mut self, expr: &mut Expr, result: Ty) {
        if matches!(expr.kind, ExprKind::Handle { .. }) && escapes(expr, false) {
            self.catch_escapes(expr, result);
        }
        let ty = expr.ty;
        let mut result = result;
        match &mut expr.kind {
            ExprKind::Lambda(..) => result = lambda_result(self.types, ty),
            ExprKind::Defer(body) => self.wrap(body, vec![], Ty::NIL),
            ExprKind::Handle { body, clauses, shallow } => {
                self.wrap(body, vec![], ty);
                for clause in clauses {
                    self.wrap_clause(clause, *shallow, ty);
                }
            }
            _ => {}
        }
        expr.for_each_child_mut(|child| self.visit(child, result));
    }

    fn wrap(&mut self, body: &mut Expr, params: Vec<LocalId>, result: Ty) {
        let param_types: Vec<Ty> = params.iter().map(|&param| self.type_of(param)).collect();
        let (ty, span) = (self.types.function(&param_types, result), body.span);
        *body = Expr::new(ExprKind::Lambda(params, Box::new(take(body))), ty, span);
    }

    fn wrap_clause(&mut self, clause: &mut Clause, shallow: bool, result: Ty) {
        let mut params = clause.params.clone();
        let continuation = clause.continuation;
        let answer =
            self.types.as_named(self.type_of(continuation)).and_then(|(_, args)| args.first());
        match answer.copied() {
            Some(answer) if !shallow && always_resumes(&clause.body, continuation) => {
                give_answers(&mut clause.body, answer);
                self.wrap(&mut clause.body, params, answer);
            }
            _ => {
                params.push(continuation);
                self.wrap(&mut clause.body, params, result);
            }
        }
    }

    fn type_of(&self, local: LocalId) -> Ty {
        self.locals[local.0 as usize].ty
    }

    fn temporary(&mut self, ty: Ty, mutable: bool, span: Span) -> LocalId {
        self.locals.push(Local { name: Name::default(), ty, mutable, inferred: false, span });
        LocalId(self.locals.len() as u32 - 1)
    }

    fn read(&self, local: LocalId, span: Span) -> Expr {
        Expr::new(ExprKind::Local(local), self.type_of(local), span)
    }

    /// Turns each `Return`, `Break` and `Continue` that leaves a `Handle` into a private effect,
    /// which a second `Handle` around it answers by giving up. So clauses that are waiting on a
    /// `resume` are left too, and the continuations keep their type.
    fn catch_escapes(&mut self, handle: &mut Expr, result: Ty) {
        let (ty, span) = (handle.ty, handle.span);
        let storable = |ty| if ty == Ty::NEVER { Ty::NIL } else { ty };
        let zero = |ty| Expr::intrinsic(Intrinsic::Zero, vec![], storable(ty), span);
        *self.escapes += 1;
        let mut escape = Escape {
            effect: EffectId(u32::MAX - *self.escapes),
            way: self.temporary(Ty::INT, true, span),
            returned: self.temporary(storable(result), true, span),
            ways: vec![],
        };
        self.redirect(handle, &mut escape, false);

        let give_up = Clause {
            effect: escape.effect,
            params: vec![],
            // Never read, so any type that is one reference will do.
            continuation: self.temporary(Ty::STR, false, span),
            multishot: false,
            body: zero(ty),
        };
        let body = Box::new(take(handle));
        let outer = ExprKind::Handle { body, clauses: vec![give_up], shallow: false };
        let value = self.temporary(storable(ty), false, span);
        let mut items = vec![
            Expr::bind(escape.way, zero(Ty::INT)),
            Expr::bind(escape.returned, zero(result)),
            Expr::bind(value, Expr::new(outer, storable(ty), span)),
        ];
        for (number, way) in (1..).zip(escape.ways) {
            let operands = vec![self.read(escape.way, span), Expr::int(number, span)];
            let taken = Expr::intrinsic(Intrinsic::Eq, operands, Ty::BOOL, span);
            items.push(Expr::branch(taken, way, Expr::nil(span), Ty::NIL, span));
        }
        items.push(self.read(value, span));
        *handle = Expr::new(ExprKind::Block(items), ty, span);
    }

    fn redirect(&mut self, expr: &mut Expr, escape: &mut Escape, in_loop: bool) {
        if matches!(expr.kind, ExprKind::Lambda(..) | ExprKind::Defer(_)) {
            return;
        }
        let inner_loop = in_loop || matches!(expr.kind, ExprKind::Loop { .. });
        expr.for_each_child_mut(|child| self.redirect(child, escape, inner_loop));
        let span = expr.span;
        let mut items = vec![];
        let name = match &mut expr.kind {
            ExprKind::Return(value) => {
                let returned = self.read(escape.returned, span);
                let value = std::mem::replace(&mut **value, returned.clone());
                let dropped = returned.ty == Ty::NIL;
                items.push(if dropped { value } else { Expr::assign(returned, value, span) });
                "return"
            }
            ExprKind::Break if !in_loop => "break",
            ExprKind::Continue if !in_loop => "continue",
            _ => return,
        };
        escape.ways.push(take(expr));
        let number = Expr::int(escape.ways.len() as i64, span);
        items.push(Expr::assign(self.read(escape.way, span), number, span));
        let (effect, name) = (escape.effect, name.into());
        let perform = ExprKind::Perform { effect, name, args: vec![], otherwise: None };
        items.push(Expr::new(perform, Ty::NEVER, span));
        *expr = Expr::block(items, span);
    }
}

/// What a lambda of this type gives.
pub(super) fn lambda_result(types: &Types, ty: Ty) -> Ty {
    match *types.kind(ty) {
        TyKind::Fn(_, result) => result,
        TyKind::Forall(body) => lambda_result(types, body),
        _ => Ty::NEVER,
    }
}

/// Whether control can leave an expression by `Return`, `Break` or `Continue`.
fn escapes(expr: &Expr, in_loop: bool) -> bool {
    match expr.kind {
        ExprKind::Return(_) => true,
        ExprKind::Break | ExprKind::Continue => !in_loop,
        ExprKind::Lambda(..) | ExprKind::Defer(_) => false,
        _ => {
            let in_loop = in_loop || matches!(expr.kind, ExprKind::Loop { .. });
            let mut found = false;
            expr.for_each_child(|child| found = found || escapes(child, in_loop));
            found
        }
    }
}

/// Whether every path that finishes ends by resuming a continuation that has no other use.
fn always_resumes(expr: &Expr, continuation: LocalId) -> bool {
    let is_it = |kind: &ExprKind| matches!(kind, ExprKind::Local(local) if *local == continuation);
    let ignores = |expr: &Expr| !contains(expr, &is_it);
    let resumes = |expr| always_resumes(expr, continuation);
    match &expr.kind {
        ExprKind::Intrinsic(Intrinsic::Resume, args) if is_it(&args[0].kind) => ignores(&args[1]),
        ExprKind::Block(items) => items.split_last().is_some_and(|(last, before)| {
            let plain = |item: &Expr| !matches!(item.kind, ExprKind::Defer(_)) && ignores(item);
            before.iter().all(plain) && resumes(last)
        }),
        ExprKind::If(test, then, otherwise) => ignores(test) && resumes(then) && resumes(otherwise),
        ExprKind::Match(subject, arms) => {
            ignores(subject)
                && arms.iter().all(|arm| arm.guard.iter().all(ignores) && resumes(&arm.body))
        }
        _ => expr.ty == Ty::NEVER && ignores(expr),
    }
}

/// Replaces each `resume` that [`always_resumes`] found by the value that it passes.
fn give_answers(expr: &mut Expr, answer: Ty) {
    match &mut expr.kind {
        ExprKind::Intrinsic(Intrinsic::Resume, args) => return *expr = take(&mut args[1]),
        ExprKind::Block(items) => {
            items.last_mut().into_iter().for_each(|last| give_answers(last, answer));
        }
        ExprKind::If(_, then, otherwise) => {
            give_answers(then, answer);
            give_answers(otherwise, answer);
        }
        ExprKind::Match(_, arms) => {
            arms.iter_mut().for_each(|arm| give_answers(&mut arm.body, answer));
        }
        _ => return,
    }
    expr.ty = answer;
}
