//! One walk over a function that finds its lambdas, what they capture, and what is worth inlining.

use std::cell::Cell;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use turmeric_ir::{Expr, ExprKind, Function, Intrinsic, LocalId, Pattern, Ty, Types};
use turmeric_syntax::Name;

use super::delimit::lambda_result;

/// A function and the facts about it.
pub struct Source<'a> {
    pub function: &'a Function,
    /// The function's own body, then each lambda's.
    pub bodies: Vec<Body<'a>>,
    pub groups: Vec<Group>,
    pub locals: Vec<LocalFacts>,
    lambdas: FxHashMap<*const Expr, usize>,
}

pub struct Body<'a> {
    pub name: Name,
    pub params: &'a [LocalId],
    pub expr: &'a Expr,
    pub result: Ty,
    /// An index into [`Source::groups`].
    pub group: usize,
    /// The local that a `Let` or a `LetRec` binds to the lambda.
    pub bound_to: Option<LocalId>,
    /// Roughly, the count of instructions.
    pub size: u32,
    /// Calls itself in tail position.
    pub loops: bool,
    /// Names itself, or another of its group, in any other way.
    pub recurs: bool,
    pub has_loop: bool,
    pub generator: bool,
    /// A named `let` in the tail of the body around it.
    in_tail: bool,
}

/// Lambdas that capture the same locals: those of a `LetRec`, or one alone. Sharing captures lets
/// them reach each other without a cycle of references.
#[derive(Default)]
pub struct Group {
    pub bodies: Range<usize>,
    pub captures: Vec<LocalId>,
    /// The lambdas can name each other.
    pub recursive: bool,
}

#[derive(Clone, Default)]
pub struct LocalFacts {
    pub assigned: bool,
    /// A parameter to which some tail call of its own function passes a new value.
    pub varies: bool,
    /// How often it is named. For a `LetRec`'s lambda, how often outside that `LetRec`'s lambdas.
    pub uses: u32,
    /// A closure that is really made shares this variable. Lowering finds that out.
    pub in_cell: Cell<bool>,
    /// How many lambdas enclose its binding.
    depth: usize,
    /// Set while the walk is inside the `LetRec` lambdas that include this one.
    open_body: Option<usize>,
}

impl<'a> Source<'a> {
    pub fn new(function: &'a Function, types: &Types) -> Self {
        let source = Self {
            function,
            bodies: vec![],
            groups: vec![],
            locals: vec![LocalFacts::default(); function.locals.len()],
            lambdas: FxHashMap::default(),
        };
        let mut walk =
            Walk { source, types, open: vec![], captured: FxHashSet::default(), size: 0 };
        walk.source.groups.push(Group { bodies: 0..1, ..Group::default() });
        walk.add_body(&function.params, &function.body, function.result, None);
        walk.body(0);
        walk.source
    }

    /// The index of a `Lambda`'s body.
    pub fn body_of(&self, lambda: &Expr) -> usize {
        self.lambdas[&std::ptr::from_ref(lambda)]
    }

    pub fn local(&self, local: LocalId) -> &LocalFacts {
        &self.locals[local.0 as usize]
    }

    /// Whether a body is a named `let`: entered from one place, and repeated only by tail calls.
    pub fn is_named_let(&self, body: usize) -> bool {
        let body = &self.bodies[body];
        self.groups[body.group].recursive
            && !body.recurs
            && body.bound_to.is_some_and(|local| self.local(local).uses == 1)
    }
}

struct Walk<'a, 't> {
    source: Source<'a>,
    types: &'t Types,
    /// The bodies around the current expression, outermost first.
    open: Vec<usize>,
    captured: FxHashSet<(usize, LocalId)>,
    size: u32,
}

impl<'a> Walk<'a, '_> {
    fn local(&mut self, local: LocalId) -> &mut LocalFacts {
        &mut self.source.locals[local.0 as usize]
    }

    fn current(&mut self) -> &mut Body<'a> {
        &mut self.source.bodies[self.open[self.open.len() - 1]]
    }

    fn add_body(
        &mut self,
        params: &'a [LocalId],
        expr: &'a Expr,
        result: Ty,
        bound_to: Option<LocalId>,
    ) {
        let function = self.source.function;
        let own_name = bound_to.map(|local| function.locals[local.0 as usize].name);
        self.source.bodies.push(Body {
            name: own_name.filter(|name| !name.is_empty()).unwrap_or(function.name),
            params,
            expr,
            result,
            group: self.source.groups.len() - 1,
            bound_to,
            size: 0,
            loops: false,
            recurs: false,
            has_loop: false,
            generator: false,
            in_tail: false,
        });
    }

    fn body(&mut self, index: usize) {
        let Body { params, expr, .. } = self.source.bodies[index];
        let size_before = self.size;
        self.open.push(index);
        params.iter().for_each(|&param| self.bind(param));
        self.visit(expr, true);
        self.open.pop();
        self.source.bodies[index].size = self.size - size_before;
    }

    fn group(&mut self, lambdas: &[(Option<LocalId>, &'a Expr)], recursive: bool, in_tail: bool) {
        let first = self.source.bodies.len();
        let bodies = first..first + lambdas.len();
        self.source.groups.push(Group { bodies: bodies.clone(), captures: vec![], recursive });
        for (index, &(local, lambda)) in bodies.clone().zip(lambdas) {
            let ExprKind::Lambda(params, body) = &lambda.kind else {
                unreachable!("a `LetRec` binds only lambdas")
            };
            self.source.lambdas.insert(lambda, index);
            self.add_body(params, body, lambda_result(self.types, lambda.ty), local);
            self.source.bodies[index].in_tail = in_tail;
            if let Some(local) = local.filter(|_| recursive) {
                self.local(local).depth = self.open.len() + 1;
                self.local(local).open_body = Some(index);
            }
        }
        bodies.for_each(|index| self.body(index));
        for local in lambdas.iter().filter_map(|&(local, _)| local) {
            self.bind(local);
            self.local(local).open_body = None;
        }
    }

    fn bind(&mut self, local: LocalId) {
        self.local(local).depth = self.open.len();
    }

    fn bind_pattern(&mut self, pattern: &Pattern) {
        self.size += 1;
        match pattern {
            Pattern::Wildcard | Pattern::Literal(_) => {}
            Pattern::Bind(local) => self.bind(*local),
            Pattern::Variant(_, fields) => fields.iter().for_each(|field| self.bind_pattern(field)),
            Pattern::Holds(_, inner) => self.bind_pattern(inner),
        }
    }

    fn mention(&mut self, local: LocalId) {
        match self.local(local).open_body {
            Some(body) => self.source.bodies[body].recurs = true,
            None => self.local(local).uses += 1,
        }
        self.capture(local);
    }

    fn capture(&mut self, local: LocalId) {
        let depth = self.local(local).depth;
        for &body in self.open[depth.min(self.open.len())..].iter().rev() {
            let group = self.source.bodies[body].group;
            if !self.captured.insert((group, local)) {
                break;
            }
            self.source.groups[group].captures.push(local);
        }
    }

    fn tail_call(&mut self, body: usize, args: &'a [Expr]) {
        self.source.bodies[body].loops = true;
        for (&param, arg) in self.source.bodies[body].params.iter().zip(args) {
            let same = matches!(arg.kind, ExprKind::Local(local) if local == param);
            self.local(param).varies |= !same;
            self.visit(arg, false);
        }
    }

    fn visit(&mut self, expr: &'a Expr, tail: bool) {
        self.size += weight(&expr.kind);
        match &expr.kind {
            ExprKind::Local(local) => self.mention(*local),
            ExprKind::Let(local, value) => {
                match value.kind {
                    ExprKind::Lambda(..) => self.group(&[(Some(*local), value)], false, false),
                    _ => self.visit(value, false),
                }
                self.bind(*local);
            }
            ExprKind::LetRec(bindings) => {
                let lambdas = bindings.iter().map(|(local, lambda)| (Some(*local), lambda));
                self.group(&lambdas.collect::<Vec<_>>(), true, tail);
            }
            ExprKind::Lambda(..) => self.group(&[(None, expr)], false, false),
            ExprKind::Block(items) => {
                let tail =
                    tail && !items.iter().any(|item| matches!(item.kind, ExprKind::Defer(_)));
                for (index, item) in items.iter().enumerate() {
                    match items[index..] {
                        [ref define, ref call] if tail && starts_named_let(define, call) => {
                            self.visit(item, true)
                        }
                        _ => self.visit(item, tail && index + 1 == items.len()),
                    }
                }
            }
            ExprKind::If(test, then, otherwise) => {
                self.visit(test, false);
                self.visit(then, tail);
                self.visit(otherwise, tail);
            }
            ExprKind::Match(subject, arms) => {
                self.visit(subject, false);
                for arm in arms {
                    self.bind_pattern(&arm.pattern);
                    arm.guard.iter().for_each(|guard| self.visit(guard, false));
                    self.visit(&arm.body, tail);
                }
            }
            ExprKind::Return(value) => self.visit(value, true),
            ExprKind::Call(callee, args) if callee.id == self.source.function.id => {
                if tail && self.ends(0) {
                    return self.tail_call(0, args);
                }
                self.source.bodies[0].recurs = true;
                args.iter().for_each(|arg| self.visit(arg, false));
            }
            ExprKind::CallValue(callee, args)
                if let ExprKind::Local(local) = callee.kind
                    && let Some(body) = self.source.local(local).open_body
                    && tail
                    && self.ends(body) =>
            {
                self.capture(local);
                self.tail_call(body, args);
            }
            _ => {
                expr.for_each_child(|child| self.visit(child, false));
                self.note(expr);
            }
        }
    }

    /// Whether the current body's tail is also that of another.
    fn ends(&self, body: usize) -> bool {
        let through = |&&open: &&usize| open != body && self.source.bodies[open].in_tail;
        self.open.iter().rev().find(|open| !through(open)) == Some(&body)
    }

    /// Records what an expression says of its children, which have been visited.
    fn note(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Loop { .. } => self.current().has_loop = true,
            ExprKind::Assign(target, _) => {
                let mut root = &**target;
                while let ExprKind::Field { base, .. } = &root.kind {
                    root = base;
                }
                if let ExprKind::Local(local) = root.kind {
                    let mutable = self.source.function.locals[local.0 as usize].mutable;
                    self.local(local).assigned |= mutable || std::ptr::eq(root, &**target);
                }
            }
            ExprKind::Intrinsic(Intrinsic::GenNew, args) => {
                if let ExprKind::Lambda(..) = args[0].kind {
                    let body = self.source.body_of(&args[0]);
                    self.source.bodies[body].generator = true;
                }
            }
            _ => {}
        }
    }
}

fn starts_named_let(define: &Expr, call: &Expr) -> bool {
    match (&define.kind, &call.kind) {
        (ExprKind::LetRec(bindings), ExprKind::CallValue(callee, _)) => {
            matches!((&bindings[..], &callee.kind), ([(bound, _)], ExprKind::Local(called)) if bound == called)
        }
        _ => false,
    }
}

fn weight(kind: &ExprKind) -> u32 {
    use ExprKind::*;
    match kind {
        Literal(_)
        | Local(_)
        | Block(_)
        | Let(..)
        | Field { .. }
        | Break
        | Continue
        | Return(_) => 0,
        Call(..) | CallValue(..) | Native(..) | Host(..) | CallSlot(..) => 2,
        Handle { .. } | Defer(_) => 20,
        _ => 1,
    }
}
