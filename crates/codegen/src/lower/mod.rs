//! Lowers one routine's tree to a graph, specialising and inlining as it goes.
//!
//! A lambda becomes an ordinary `Closure` instruction, and its calls are inlined where the closure
//! is known. If no other use is left, pruning removes the instruction. Variables stay in registers
//! on the guess that this will happen; where a closure that shares one survives, the routine is
//! lowered again with that variable in a cell.
//!
//! A method that gives `None` has ended the block: nothing after it is reached.

mod arithmetic;
mod calls;
mod closures;
mod control;
mod dynamic;
mod guards;
mod inlining;
mod intrinsics;
mod patterns;
mod places;
mod watching;

use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::{SmallVec, smallvec};
use turmeric_bytecode::{Constant, Kind};
use turmeric_ir::{Expr, ExprKind, Literal, LocalId, Ty};
use turmeric_syntax::{Diagnostic, Span};

use self::closures::Known;
use self::control::{Exit, Loop};
use self::watching::Watched;
use crate::layout::Layout;
use crate::optimise::prune;
use crate::program::{Instance, Program, Routine, RoutineId};
use crate::source::Source;
use crate::ssa::{self, BlockId, Builder, Graph, Op, Origin, Value, Values, Variable, fold};

/// The variables of a function of a few lines, with those of what it inlines.
const USUAL_LOCALS: usize = 14;

/// The instructions and operands that each expression earns its unit room for.
const CODE_PER_EXPRESSION: usize = 100;

pub fn lower(program: &mut Program, routine: RoutineId) -> Graph {
    let routine = program.routines[routine.index()].clone();
    program.code_room +=
        CODE_PER_EXPRESSION * routine.instance.source.bodies[routine.body].size as usize;
    loop {
        let mut lowering = Lowering::new(program, &routine);
        lowering.routine(&routine);
        lowering.program.code_room = lowering.room_left().unwrap_or(0);
        let Lowering { builder, guesses, .. } = lowering;
        let mut graph = builder.finish();
        let live = prune(&mut graph);
        let mut wrong = guesses.iter().filter(|guess| live[guess.closure.index()]).peekable();
        if wrong.peek().is_none() {
            if graph.insts.iter().any(|inst| may_perform(inst.op)) {
                let variables = guesses.iter().map(|guess| (guess.source.clone(), guess.variable));
                program.exposed.extend(variables);
            }
            return graph;
        }
        wrong.for_each(|guess| guess.source.local(guess.variable).in_cell.set(true));
    }
}

/// Whether an operation may lead to an effect that is handled outside the current frame.
fn may_perform(op: Op) -> bool {
    match op {
        Op::Call(target) => !matches!(target, ssa::Target::Native { .. } | ssa::Target::Host(..)),
        Op::Perform { .. } | Op::Handle(_) | Op::Catch | Op::Discontinue | Op::GenAdvance => true,
        _ => false,
    }
}

/// A closure that was assumed not to be needed, and a variable that it would have to share.
struct Guess<'a> {
    closure: Value,
    source: Rc<Source<'a>>,
    variable: LocalId,
}

#[derive(Clone)]
enum Binding {
    Values(Values),
    Variables(SmallVec<[Variable; 4]>),
    Cell(Value),
}

/// A body that is being lowered: the routine's own, or one inlined into it.
struct Frame<'a> {
    id: u32,
    instance: Rc<Instance<'a>>,
    body: usize,
    /// The closure that was called, if the body is a lambda's.
    closure: Option<Value>,
    /// An index into [`Graph::origins`].
    origin: u32,
    exit: Exit,
    /// How many defers were pending on entry.
    defers: usize,
    /// Where the body's tail calls of itself go, and how they pass each argument.
    header: Option<(BlockId, Vec<Binding>)>,
}

struct Lowering<'p, 'a> {
    program: &'p mut Program<'a>,
    builder: Builder,
    frame: Frame<'a>,
    /// The frames that `frame` is inlined into, outermost first.
    callers: Vec<Frame<'a>>,
    frame_count: u32,
    locals: FxHashMap<(u32, LocalId), Binding>,
    loops: Vec<Loop>,
    /// How many loops of any sort enclose the current code.
    loop_depth: u32,
    /// The closures of the pending defers.
    defers: Vec<Value>,
    closures: FxHashMap<Value, Known<'a>>,
    guesses: Vec<Guess<'a>>,
    /// How much more code may be inlined.
    budget: u32,
    generator: bool,
    watched: Watched,
}

impl<'p, 'a> Lowering<'p, 'a> {
    fn new(program: &'p mut Program<'a>, routine: &Routine<'a>) -> Self {
        let source = &routine.instance.source;
        let body = &source.bodies[routine.body];
        let result = program.concrete(&routine.instance, body.result);
        let mut builder = Builder::new(&program.layout(result).kinds);
        builder.folds = program.optimises;
        let library = source.function.library;
        builder.graph.origins.push(Origin { name: body.name, library, inlined_at: None });
        builder.site.span = routine.span();
        Self {
            program,
            builder,
            frame: Frame {
                id: 0,
                instance: routine.instance.clone(),
                body: routine.body,
                closure: None,
                origin: 0,
                exit: Exit::Return,
                defers: 0,
                header: None,
            },
            callers: vec![],
            frame_count: 1,
            locals: FxHashMap::with_capacity_and_hasher(USUAL_LOCALS, FxBuildHasher),
            loops: vec![],
            loop_depth: 0,
            defers: vec![],
            closures: FxHashMap::default(),
            guesses: vec![],
            budget: inlining::budget(body),
            generator: body.generator,
            watched: Watched::default(),
        }
    }

    fn routine(&mut self, routine: &Routine<'a>) {
        let closure = routine.takes_closure.then(|| self.builder.parameter(Kind::Ref));
        let mut args = vec![];
        for &param in routine.instance.source.bodies[routine.body].params {
            let layout = self.local_layout(param);
            args.push(layout.kinds.iter().map(|&kind| self.builder.parameter(kind)).collect());
        }
        self.watched.first_own_value = self.builder.graph.value_count();
        if let Some(closure) = closure.filter(|_| routine.body != 0) {
            self.open_closure(closure);
        }
        self.run_body(args);
    }

    /// What this routine leaves of the unit's room for code, or nothing after reporting that it
    /// has overrun. Each way out repeats the pending defers, and each function of a `letrec` makes
    /// the closures of all, so code can grow with the square of its source.
    fn room_left(&mut self) -> Option<usize> {
        let graph = &self.builder.graph;
        let left = self.program.code_room.checked_sub(graph.insts.len() + graph.operands.len());
        if left.is_none() && self.program.diagnostics.is_empty() {
            let fault = Diagnostic::error(self.builder.site.span, "this makes too much code")
                .with_help(
                    "look for very many `defer`s in one function, or functions in one `letrec`",
                );
            self.program.report(fault);
        }
        left
    }

    fn source(&self) -> &Source<'a> {
        &self.frame.instance.source
    }

    fn concrete(&mut self, ty: Ty) -> Ty {
        self.program.concrete(&self.frame.instance, ty)
    }

    fn layout(&mut self, ty: Ty) -> Rc<Layout> {
        let ty = self.concrete(ty);
        self.program.layout(ty)
    }

    fn local_layout(&mut self, local: LocalId) -> Rc<Layout> {
        self.layout(self.source().function.locals[local.0 as usize].ty)
    }

    /// Says where the next instructions come from.
    fn at(&mut self, span: Span) {
        self.builder.site = ssa::Site { span, origin: self.frame.origin };
    }

    fn int(&mut self, value: i64) -> Value {
        self.builder.graph.int(value)
    }

    fn zero(&mut self, kind: Kind) -> Value {
        self.builder.graph.bits(kind, 0)
    }

    fn zeros(&mut self, kinds: &[Kind]) -> Values {
        kinds.iter().map(|&kind| self.zero(kind)).collect()
    }

    fn constant(&mut self, constant: Constant) -> Value {
        let kind = constant.kind();
        let id = self.program.tables.constant(constant);
        self.builder.graph.literal(kind, ssa::Literal::Linked(id))
    }

    fn string(&mut self, text: &str) -> Value {
        self.constant(Constant::String(text.into()))
    }

    /// The registers of a literal whose type has these kinds.
    fn literal(&mut self, literal: &Literal, kinds: &[Kind]) -> Values {
        let kind = kinds.first().copied().unwrap_or(Kind::Int);
        smallvec![match *literal {
            Literal::Nil => return self.zeros(kinds),
            Literal::Bool(value) => self.int(value.into()),
            Literal::Int(value) if kind == Kind::Int => self.int(value),
            Literal::Int(value) =>
                self.builder.graph.bits(kind, fold::float_bits(kind, value as f64)),
            Literal::Float(value) => self.builder.graph.bits(kind, fold::float_bits(kind, value)),
            Literal::Str(ref text) => self.constant(Constant::String(text.clone())),
            Literal::Sym(name) => self.constant(Constant::Symbol(name.as_str().into())),
        }]
    }

    /// Ends the block by failing with these strings joined.
    fn panic<T>(&mut self, message: &[Value], payload: &[Value]) -> Option<T> {
        let watched = self.observe();
        let args = [message, payload, &self.defers, &watched].concat();
        let op = Op::Panic { message: message.len() as u8, payload: payload.len() as u8 };
        self.builder.emit(op, &args, &[]);
        None
    }

    fn fail<T>(&mut self, message: &str) -> Option<T> {
        let message = self.string(message);
        self.panic(&[message], &[])
    }

    /// Ends a block that the types say is never reached.
    fn unreachable<T>(&mut self) -> Option<T> {
        self.fail("reached code that should be unreachable")
    }

    fn value(&mut self, expr: &'a Expr) -> Option<Values> {
        let values = self.evaluate(expr)?;
        self.note_held(expr.ty, &values);
        if expr.ty == Ty::NEVER { self.unreachable() } else { Some(values) }
    }

    /// The registers of several expressions, one after another.
    fn operands(&mut self, exprs: &'a [Expr]) -> Option<Values> {
        let mut all = Values::new();
        for expr in exprs {
            all.extend(self.value(expr)?);
        }
        Some(all)
    }

    fn evaluate(&mut self, expr: &'a Expr) -> Option<Values> {
        match &expr.kind {
            ExprKind::Literal(literal) => {
                let layout = self.layout(expr.ty);
                Some(self.literal(literal, &layout.kinds))
            }
            ExprKind::Local(local) => Some(self.read_local(*local)),
            ExprKind::Global(_) | ExprKind::State { .. } | ExprKind::Field { .. } => {
                self.read(expr)
            }
            ExprKind::Let(local, value) => {
                let values = self.value(value)?;
                self.bind(*local, values);
                Some(Values::new())
            }
            ExprKind::LetRec(bindings) => {
                if let Some((_, first)) = bindings.first() {
                    self.bind_group(self.source().body_of(first), None);
                }
                Some(Values::new())
            }
            ExprKind::Defer(lambda) => self.defer(lambda),
            ExprKind::Assign(target, value) => self.assign(target, value, expr.span),
            ExprKind::Loop { body, step } => self.run_loop(body, step),
            ExprKind::Break => self.leave_pass(|inner| inner.end),
            ExprKind::Continue => self.leave_pass(|inner| inner.step),
            ExprKind::Return(value) => self.leave_frame(value),
            ExprKind::Block(_)
            | ExprKind::If(..)
            | ExprKind::Match(..)
            | ExprKind::Call(..)
            | ExprKind::CallValue(..) => {
                let ty = self.concrete(expr.ty);
                self.join(ty, |this, exit| this.finish(expr, exit))
            }
            ExprKind::Function(callee) => self.function_closure(callee, expr.span),
            ExprKind::Lambda(..) => Some(smallvec![self.lambda_closure(expr)]),
            ExprKind::Construct(variant, fields) => self.construct(expr, *variant, fields),
            ExprKind::Intrinsic(intrinsic, args) => self.intrinsic(*intrinsic, args, expr),
            ExprKind::Native(name, args) => self.call_native(*name, args, expr),
            ExprKind::Host(operation, args) => self.call_host(*operation, args, expr),
            ExprKind::CallSlot(slot, args) => {
                self.operation(Op::Call(ssa::Target::Method(*slot)), args, expr)
            }
            ExprKind::Handle { body, clauses, shallow } => {
                self.handle(body, clauses, *shallow, expr)
            }
            ExprKind::Perform { effect, name, args, otherwise } => {
                self.perform(*effect, *name, args, otherwise.as_deref(), expr)
            }
        }
    }

    /// An instruction that takes the operands' registers and gives the expression's.
    fn operation(&mut self, op: Op, operands: &'a [Expr], expr: &Expr) -> Option<Values> {
        let args = self.operands(operands)?;
        Some(self.apply(op, &args, expr))
    }

    fn apply(&mut self, op: Op, args: &[Value], expr: &Expr) -> Values {
        let layout = self.layout(expr.ty);
        self.at(expr.span);
        self.emit(op, args, &layout.kinds)
    }
}
