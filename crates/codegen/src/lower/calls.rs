//! Calls of every kind, and effects.

use std::rc::Rc;

use turmeric_bytecode::{self as bytecode, Constant, Handler, Kind, Resumption, Signature};
use turmeric_ir::{Callee, Clause, EffectId, Expr, SharedFunction, Ty};
use turmeric_syntax::Name;

use super::Lowering;
use super::closures::Known;
use super::control::Exit;
use crate::layout::Shape;
use crate::program::Instance;
use crate::ssa::{Op, Target, Value, Values};

impl<'a> Lowering<'_, 'a> {
    fn arguments(&mut self, args: &'a [Expr]) -> Option<Vec<Values>> {
        args.iter().map(|arg| self.value(arg)).collect()
    }

    pub(super) fn specialise(
        &mut self,
        callee: &Callee,
        call: turmeric_syntax::Span,
    ) -> Option<Rc<Instance<'a>>> {
        self.at(call);
        let instance = self.program.specialise(callee, Some(&self.frame.instance), call);
        instance.or_else(|| self.unreachable())
    }

    pub(super) fn call_function(
        &mut self,
        callee: &Callee,
        args: &'a [Expr],
        call: &Expr,
        exit: Exit,
    ) -> Option<()> {
        let args = self.arguments(args)?;
        if let Some(shared) = self.program.defs.shared_function(callee.id) {
            self.at(call.span);
            self.call_shared(shared, args, exit);
            return Some(());
        }
        let instance = self.specialise(callee, call.span)?;
        self.call_known(&Known::function(instance), args, exit);
        Some(())
    }

    fn call_shared(&mut self, shared: SharedFunction, args: Vec<Values>, exit: Exit) {
        let SharedFunction { number, result, conduct } = shared;
        let args: Values = args.into_iter().flatten().collect();
        let params = self.builder.graph.kinds(&args).to_vec();
        let signature = Signature { params, results: self.program.layout(result).kinds.clone() };
        let id = self.program.tables.shared_function(number, signature);
        self.call(Target::Extern(id, conduct), &args, result, exit);
    }

    pub(super) fn call_value(
        &mut self,
        callee: &'a Expr,
        args: &'a [Expr],
        call: &Expr,
        exit: Exit,
    ) -> Option<()> {
        let closure = self.value(callee)?[0];
        let args = self.arguments(args)?;
        self.at(call.span);
        let result = self.concrete(call.ty);
        self.call_closure(closure, args, result, exit);
        Some(())
    }

    pub(super) fn call_closure(
        &mut self,
        closure: Value,
        args: Vec<Values>,
        result: Ty,
        exit: Exit,
    ) {
        match self.closures.get(&closure).cloned() {
            Some(known) => self.call_known(&known, args, exit),
            None => {
                let args: Values =
                    [closure].into_iter().chain(args.into_iter().flatten()).collect();
                self.call(Target::Closure, &args, result, exit);
            }
        }
    }

    fn call_known(&mut self, callee: &Known<'a>, args: Vec<Values>, exit: Exit) {
        if self.repeat_frame(callee, &args, exit) {
            return;
        }
        if self.should_inline(callee, &args) {
            return self.inline(callee, args, exit);
        }
        // In a loop, a copy of its own is worth having for the direct call.
        if callee.body == 0
            && callee.lambda.is_none()
            && self.loop_depth == 0
            && self.program.optimises
        {
            let (id, type_args) =
                (callee.instance.source.function.id, callee.instance.type_args.clone());
            if let Some(shared) = self.program.defs.shared_specialisation(&Callee { id, type_args })
            {
                return self.call_shared(shared, args, exit);
            }
        }
        let environment = callee.lambda.as_ref().map(|lambda| lambda.environment);
        let routine = self.program.routine(&callee.instance, callee.body, environment.is_some());
        let args: Values = environment.into_iter().chain(args.into_iter().flatten()).collect();
        let result = self.program.concrete(&callee.instance, callee.facts().result);
        self.call(Target::Routine(routine), &args, result, exit);
    }

    fn call(&mut self, target: Target, args: &[Value], result: Ty, exit: Exit) {
        let kinds = &self.program.layout(result).kinds;
        if exit == Exit::Return && !self.generator && *kinds == self.builder.graph.results {
            self.tail_call(target, args);
        } else {
            let results = self.emit(Op::Call(target), args, kinds);
            self.note_held(result, &results);
            if result == Ty::NEVER {
                self.unreachable::<()>();
            } else {
                self.deliver(results, exit);
            }
        }
    }

    pub(super) fn resume(&mut self, args: &'a [Expr], call: &Expr, exit: Exit) -> Option<()> {
        let args = self.operands(args)?;
        self.at(call.span);
        let result = self.concrete(call.ty);
        self.call(Target::Continuation, &args, result, exit);
        Some(())
    }

    fn signature(&mut self, args: &[Value], call: &Expr) -> Signature {
        let params = self.builder.graph.kinds(args).to_vec();
        Signature { params, results: self.layout(call.ty).kinds.clone() }
    }

    pub(super) fn call_native(
        &mut self,
        name: Name,
        args: &'a [Expr],
        call: &Expr,
    ) -> Option<Values> {
        let values = self.operands(args)?;
        let signature = self.signature(&values, call);
        // A native that only computes a result from numbers and strings can reach nothing else.
        let mut is_inert = |arg: &Expr| {
            let layout = self.layout(arg.ty);
            matches!(layout.shape, Shape::Text) || !layout.kinds.contains(&Kind::Ref)
        };
        let quiet =
            !args.is_empty() && args.iter().all(&mut is_inert) && !signature.results.is_empty();
        let id = self.program.tables.native(name, signature);
        Some(self.apply(Op::Call(Target::Native { id, quiet }), &values, call))
    }

    pub(super) fn call_host(
        &mut self,
        operation: u32,
        args: &'a [Expr],
        call: &Expr,
    ) -> Option<Values> {
        let values = self.operands(args)?;
        let signature = self.signature(&values, call);
        let id = self.program.tables.host_call(operation, signature);
        let manner = self.program.defs.host_manner(operation);
        Some(self.apply(Op::Call(Target::Host(id, manner)), &values, call))
    }

    pub(super) fn handle(
        &mut self,
        body: &'a Expr,
        clauses: &'a [Clause],
        shallow: bool,
        expr: &Expr,
    ) -> Option<Values> {
        let describe = |clause: &Clause| {
            let source = self.source();
            let taken = source.bodies[source.body_of(&clause.body)].params.len();
            let resumption = match (taken > clause.params.len(), clause.multishot) {
                (false, _) => Resumption::InPlace,
                (true, false) => Resumption::Once,
                (true, true) => Resumption::Many,
            };
            bytecode::Clause { effect: clause.effect.0, resumption }
        };
        let handler = Handler { clauses: clauses.iter().map(describe).collect(), shallow };
        let handler = self.program.tables.handler(handler);
        self.program.may_resume_twice |= clauses.iter().any(|clause| clause.multishot);
        let lambdas = [body].into_iter().chain(clauses.iter().map(|clause| &clause.body));
        let closures: Values = lambdas.map(|lambda| self.lambda_closure(lambda)).collect();
        Some(self.apply(Op::Handle(handler), &closures, expr))
    }

    pub(super) fn perform(
        &mut self,
        EffectId(effect): EffectId,
        name: Name,
        args: &'a [Expr],
        otherwise: Option<&'a Expr>,
        expr: &Expr,
    ) -> Option<Values> {
        let args = self.operands(args)?;
        let name = self.program.tables.constant(Constant::String(name.as_str().into()));
        let perform = Op::Perform { effect, name };
        self.program.may_resume_twice |= expr.ty != Ty::NEVER;
        let Some(otherwise) = otherwise else { return Some(self.apply(perform, &args, expr)) };
        let ty = self.concrete(expr.ty);
        self.join(ty, |this, exit| {
            let unhandled = this.builder.label();
            let handled = this.builder.emit_one(Op::Handled { effect }, &[], Kind::Int);
            if this.builder.require(handled, unhandled).is_some() {
                let answer = this.apply(perform, &args, expr);
                this.deliver(answer, exit);
            }
            if this.builder.place(unhandled).is_some() {
                this.finish(otherwise, exit);
            }
        })
    }
}
