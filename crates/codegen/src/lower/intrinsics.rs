//! The code for each intrinsic.

use smallvec::smallvec;
use turmeric_bytecode::{BinaryOp, Comparison, Kind, UnaryOp};
use turmeric_ir::{Expr, ExprKind, Intrinsic, Ty};
use turmeric_syntax::Diagnostic;

use super::arithmetic::number;
use super::{Lowering, may_perform};
use crate::layout::slots;
use crate::ssa::{Op, Space, Value, Values};

/// The longest vector literal whose elements are all held in registers at once.
const MAX_ELEMENTS_AT_ONCE: usize = 16;

impl<'a> Lowering<'_, 'a> {
    pub(super) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        args: &'a [Expr],
        expr: &'a Expr,
    ) -> Option<Values> {
        use Intrinsic::*;
        let binary = |this: &mut Self, op| {
            this.scalar(args, expr, |this, values| {
                let number = number(&this.layout(expr.ty));
                this.arithmetic(op, number, values[0], values[1])
            })
        };
        let order = |this: &mut Self, test| {
            this.scalar(args, expr, |this, values| {
                let number = number(&this.layout(args[0].ty));
                this.order(test, number, values[0], values[1])
            })
        };
        let unary = |this: &mut Self, op| {
            this.scalar(args, expr, |this, values| {
                let kind = this.layout(expr.ty).kinds[0];
                this.builder.unary(op, values[0], kind)
            })
        };
        match intrinsic {
            Add => binary(self, BinaryOp::Add),
            Sub => binary(self, BinaryOp::Sub),
            Mul => binary(self, BinaryOp::Mul),
            Div => binary(self, BinaryOp::Div),
            Mod => binary(self, BinaryOp::Mod),
            BitAnd => binary(self, BinaryOp::And),
            BitOr => binary(self, BinaryOp::Or),
            BitXor => binary(self, BinaryOp::Xor),
            Shl => binary(self, BinaryOp::Shl),
            Shr => binary(self, BinaryOp::Shr),
            Sar => binary(self, BinaryOp::Sar),
            Lt => order(self, Comparison::Lt),
            Le => order(self, Comparison::Le),
            Gt => order(self, Comparison::Gt),
            Ge => order(self, Comparison::Ge),
            Not => unary(self, UnaryOp::Not),
            Sqrt => unary(self, UnaryOp::Sqrt),
            Abs => unary(self, UnaryOp::Abs),
            Floor => unary(self, UnaryOp::Floor),
            Ceil => unary(self, UnaryOp::Ceil),
            FloatBits => unary(self, UnaryOp::Bits),
            IsShared => unary(self, UnaryOp::IsShared),
            VecLen => unary(self, UnaryOp::VecLen),
            Resumable => unary(self, UnaryOp::Resumable),
            GenDone => unary(self, UnaryOp::GenDone),
            FutureDone => unary(self, UnaryOp::FutureDone),
            Neg => {
                let negated = unary(self, UnaryOp::Neg)?[0];
                let number = number(&self.layout(expr.ty));
                Some(smallvec![self.wrap(negated, number)])
            }
            CountOnes => self.scalar(args, expr, |this, values| {
                let number = number(&this.layout(args[0].ty));
                let bits = this.low_bits(values[0], number);
                this.builder.unary(UnaryOp::CountOnes, bits, Kind::Int)
            }),
            Eq | Ne | Same => self.scalar(args, expr, |this, values| {
                let layout = this.layout(args[0].ty);
                let (left, right) = values.split_at(values.len() / 2);
                let compared = left.len() - this.guard_count(args[0].ty);
                let equal = this.equal(&layout, &left[..compared], right);
                if intrinsic == Ne {
                    this.builder.unary(UnaryOp::Not, equal, Kind::Int)
                } else {
                    equal
                }
            }),
            Convert => {
                let value = self.value(&args[0])?[0];
                let (from, to) = (self.layout(args[0].ty), self.layout(expr.ty));
                Some(smallvec![self.convert(value, &from, &to)?])
            }

            GuardOf => self.guard_of(&args[0]),
            WithGuard => self.with_guard(&args[0], &args[1]),
            Relabel => {
                let values = self.value(&args[0])?;
                let values = self.with_guards_of(values, args[0].ty, expr.ty);
                self.at(expr.span);
                let fits = self.layout(expr.ty).kinds[..] == self.builder.graph.kinds(&values)[..];
                if fits { Some(values) } else { self.unreachable() }
            }
            Zero => {
                let ty = self.concrete(expr.ty);
                Some(self.default_value(ty))
            }
            ToAny => self.any(&args[0], expr),
            Cast => {
                let (any, ty) = (self.any(&args[0], expr)?, self.concrete(expr.ty));
                self.cast(any, ty)
            }
            TypeOf => {
                let tag = self.any(&args[0], expr)?[0];
                Some(smallvec![self.builder.unary(UnaryOp::TypeName, tag, Kind::Ref)])
            }

            VecOf => self.vector(args, expr),
            VecFilled => self.with_element(Op::VecFilled, args, expr),
            VecPush => self.with_element(Op::VecPush, args, expr),
            VecGet => {
                let address = self.operands(args)?;
                let kinds = &self.layout(expr.ty).kinds;
                self.at(expr.span);
                Some(self.load(element_space(kinds), &address, &slots(kinds), kinds))
            }
            VecSet => {
                let values = self.operands(args)?;
                let (address, element) = values.split_at(2);
                let kinds = self.builder.graph.kinds(element);
                self.at(expr.span);
                let runs_code = self.release_runs_code(args[0].ty);
                self.store(element_space(&kinds), address, &slots(&kinds), element, runs_code);
                Some(Values::new())
            }
            VecPop => {
                let runs_code = self.release_runs_code(args[0].ty);
                self.giving_element(Op::VecPop { runs_code }, args, expr)
            }
            VecTruncate => {
                let runs_code = self.release_runs_code(args[0].ty);
                self.operation(Op::VecTruncate { runs_code }, args, expr)
            }
            VecCopy => self.operation(Op::VecCopy, args, expr),

            Panic => {
                let values = self.operands(args)?;
                self.at(expr.span);
                self.panic(&values[..1], &values[1..])
            }
            Catch => self.operation(Op::Catch, args, expr),
            Resume => {
                let ty = self.concrete(expr.ty);
                self.join(ty, |this, exit| this.finish(expr, exit))
            }
            Discontinue => self.operation(Op::Discontinue, args, expr),
            GenNew => self.operation(Op::GenNew, args, expr),
            GenAdvance => self.operation(Op::GenAdvance, args, expr),
            GenCurrent => self.giving_element(Op::GenCurrent, args, expr),
            Yield => self.yield_value(args, expr),
            Spawn => self.operation(Op::Spawn, args, expr),
            Await => self.operation(Op::Await, args, expr),
        }
    }

    fn scalar(
        &mut self,
        args: &'a [Expr],
        expr: &Expr,
        compute: impl FnOnce(&mut Self, &[Value]) -> Value,
    ) -> Option<Values> {
        use Intrinsic::*;
        let values = self.operands(args)?;
        self.at(expr.span);
        let can_fail = matches!(
            expr.kind,
            ExprKind::Intrinsic(Div | Mod | VecLen | Resumable | GenDone | FutureDone, _)
        );
        Some(smallvec![self.observing(can_fail, |this| compute(this, &values))])
    }

    fn any(&mut self, arg: &'a Expr, expr: &Expr) -> Option<Values> {
        let (values, ty) = (self.value(arg)?, self.concrete(arg.ty));
        self.at(expr.span);
        Some(self.widen(values, ty))
    }

    fn element(&mut self, expr: &'a Expr) -> Option<Values> {
        let values = self.value(expr)?;
        Some(self.in_slot_order(values))
    }

    /// An instruction that takes one register and then an element.
    fn with_element(&mut self, op: Op, args: &'a [Expr], expr: &Expr) -> Option<Values> {
        let mut values = self.value(&args[0])?;
        values.extend(self.element(&args[1])?);
        Some(self.apply(op, &values, expr))
    }

    fn giving_element(&mut self, op: Op, args: &'a [Expr], expr: &Expr) -> Option<Values> {
        let values = self.operands(args)?;
        let mut kinds = self.layout(expr.ty).kinds.clone();
        let slots = slots(&kinds);
        kinds.sort_by_key(|&kind| kind != Kind::Ref);
        self.at(expr.span);
        let element = self.emit(op, &values, &kinds);
        Some(slots.iter().map(|&slot| element[slot as usize]).collect())
    }

    fn vector(&mut self, elements: &'a [Expr], expr: &Expr) -> Option<Values> {
        let (first, rest) = elements.split_at(elements.len().min(MAX_ELEMENTS_AT_ONCE));
        let mut values = Values::new();
        for element in first {
            values.extend(self.element(element)?);
        }
        let ty = self.concrete(expr.ty);
        let type_args = self.program.defs.types().as_named(ty).map(|(_, args)| args);
        let element = type_args.and_then(|args| args.first().copied()).unwrap_or(Ty::NIL);
        let kinds = &self.program.layout(element).kinds;
        let refs = kinds.iter().filter(|&&kind| kind == Kind::Ref).count() as u16;
        let op = Op::VecOf { stride: kinds.len() as u16, refs, count: first.len() as u32 };
        let mut vector = self.apply(op, &values, expr)[0];
        for element in rest {
            let start = self.builder.graph.insts.len();
            let mut values = self.element(element)?;
            if self.builder.graph.insts[start..].iter().any(|inst| may_perform(inst.op)) {
                vector = self.unshared(vector, expr)?;
            }
            values.insert(0, vector);
            self.builder.emit(Op::VecPush, &values, &[]);
        }
        Some(smallvec![vector])
    }

    /// An unfinished vector, or a copy if another resumption of this frame is to go on with it.
    fn unshared(&mut self, vector: Value, expr: &Expr) -> Option<Value> {
        let [shared, own, done] = [(); 3].map(|()| self.builder.label());
        let is_shared = self.builder.unary(UnaryOp::IsShared, vector, Kind::Int);
        self.builder.branch(is_shared, shared, own);
        self.builder.place(shared)?;
        let copy = self.apply(Op::VecCopy, &[vector], expr);
        self.builder.jump(done, copy);
        self.builder.place(own)?;
        self.builder.jump(done, smallvec![vector]);
        Some(self.builder.place(done)?[0])
    }

    fn yield_value(&mut self, args: &'a [Expr], expr: &Expr) -> Option<Values> {
        if !self.generator {
            let help = "a `yield` cannot stand inside a `fn`, a `defer` or a `handle`";
            let message = "this `yield` is not directly in the body of its `gen`";
            self.program.report(Diagnostic::error(expr.span, message).with_help(help));
        }
        let element = self.element(&args[0])?;
        Some(self.apply(Op::Yield, &element, expr))
    }
}

fn element_space(kinds: &[Kind]) -> Space {
    Space::Element { stride: kinds.len() as u16 }
}
