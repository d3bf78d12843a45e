//! Turns typed trees into steps.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use turmeric_compiler::checker::Checker;
use turmeric_engine_api::{Action, HostOp, Operator, Receiver, VariantType};
use turmeric_godot_types::Outlines;
use turmeric_ir::{Expr, ExprKind, Function, Intrinsic, Literal};
use turmeric_syntax::Name;

use super::{Access, Id, Kind, Origin, Step, Steps, Variable, Way};
use crate::source::Source;

impl Steps {
    pub fn of(ck: &mut Checker, source: &Source) -> Self {
        let mut steps = Self::default();
        let inherited = source.fields.values().filter(|field| field.module != source.module);
        let inherited = Vec::from_iter(inherited.filter_map(|field| field.initialiser.as_ref()));
        let own = source.functions.iter().map(|(def, function)| (def.is_some(), function));
        let early =
            source.fields.values().filter(|it| it.module == source.module && !it.is_onready);
        let early =
            FxHashSet::from_iter(early.filter_map(|it| it.initialiser.as_ref().map(Arc::as_ptr)));
        let mut tests = Tests::default();
        for (index, (is_written, function)) in
            inherited.iter().map(|&it| (false, it)).chain(own).enumerate()
        {
            let name = if is_written {
                function.name.replace('-', "_").as_str().into()
            } else if early.contains(&Arc::as_ptr(function)) {
                "_init".into()
            } else {
                Name::default()
            };
            let (steps, tests) = (&mut steps, &mut tests);
            Lowering {
                ck,
                source,
                steps,
                tests,
                function,
                index,
                name,
                is_certain: true,
                has_left: false,
                is_in_test: false,
            }
            .step(&function.body);
            if index < inherited.len() {
                steps.first_own = steps.list.len();
            }
        }
        steps.tested = tests.classes.into_iter().map(|id| steps.origin(id)).collect();
        steps.vetted = tests.passed.into_iter().map(|id| steps.origin(id)).collect();
        steps.doubted = tests.read.into_iter().map(|id| steps.first_of(id, false)).collect();
        (0..steps.list.len()).for_each(|id| steps.note(id));
        steps
    }
}

/// The steps that conditions look at.
#[derive(Default)]
struct Tests {
    /// The operands of `is?`.
    classes: Vec<Id>,
    /// The arguments of a script's functions.
    passed: Vec<Id>,
    /// The variables.
    read: Vec<Id>,
}

struct Lowering<'a, 'c> {
    ck: &'a mut Checker<'c>,
    source: &'a Source,
    steps: &'a mut Steps,
    tests: &'a mut Tests,
    function: &'a Function,
    index: usize,
    name: Name,
    is_certain: bool,
    /// A `return` has come before.
    has_left: bool,
    is_in_test: bool,
}

impl Lowering<'_, '_> {
    fn add(&mut self, kind: Kind, expr: &Expr) -> Id {
        let (ty, is_certain) = (self.ck.engine_type_of(expr.ty), self.is_certain && !self.has_left);
        self.steps.list.push(Step { kind, ty, span: expr.span, function: self.name, is_certain });
        self.steps.list.len() - 1
    }

    fn step(&mut self, expr: &Expr) -> Id {
        self.lower(expr).unwrap_or_else(|| self.add(Kind::Other, expr))
    }

    fn uncertainly<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.is_certain, false);
        let result = work(self);
        self.is_certain = outer;
        result
    }

    fn children(&mut self, expr: &Expr) {
        expr.for_each_child(|child| _ = self.lower(child));
    }

    /// The checker may have put the instance in a variable, or tested its class.
    fn is_own(&self, instance: &Expr) -> bool {
        let source = |local| *self.steps.sources.get(&Variable::Local(self.index, local))?;
        self.ck.is_own_instance(self.function, instance)
            || match &instance.kind {
                ExprKind::Local(local) => {
                    source(*local).is_some_and(|id| self.steps.origin(id) == Origin::Own)
                }
                ExprKind::Host(_, operands) => {
                    matches!(&operands[..], [only] if self.is_own(only) && only.ty == instance.ty)
                }
                _ => false,
            }
    }

    fn variable(&self, expr: &Expr) -> Option<Variable> {
        match &expr.kind {
            ExprKind::Local(local) => Some(Variable::Local(self.index, *local)),
            ExprKind::State { instance, slot } if self.is_own(instance) => {
                Some(Variable::Field(*slot))
            }
            _ => None,
        }
    }

    /// Adds the steps of an expression, and gives the last if more is known of its value than its type.
    fn lower(&mut self, expr: &Expr) -> Option<Id> {
        let kind = match &expr.kind {
            ExprKind::Literal(Literal::Str(text))
                if text.len() <= turmeric_syntax::MAX_NAME_BYTES =>
            {
                Kind::Text((**text).into())
            }
            ExprKind::Literal(Literal::Sym(name)) => Kind::Text(*name),
            ExprKind::Literal(Literal::Int(number)) => Kind::Number(*number),
            _ if self.ck.is_own_instance(self.function, expr) => Kind::Own,
            _ if let Some(variable) = self.variable(expr) => {
                self.tests.read.extend(self.is_in_test.then_some(self.steps.list.len()));
                Kind::Variable(variable)
            }
            ExprKind::Block(items) => return items.iter().map(|item| self.lower(item)).last()?,
            ExprKind::Intrinsic(Intrinsic::Relabel, operands) => return self.lower(&operands[0]),
            ExprKind::Let(local, value) => {
                let value = self.step(value);
                self.steps.sources.insert(Variable::Local(self.index, *local), Some(value));
                return None;
            }
            ExprKind::Assign(place, value) if let Some(variable) = self.variable(place) => {
                let is_first = matches!(variable, Variable::Field(_))
                    && matches!(self.name.as_str(), "" | "_init" | "_enter_tree" | "_ready");
                let value = Some(self.step(value)).filter(|_| is_first);
                self.steps
                    .sources
                    .entry(variable)
                    .and_modify(|known| *known = None)
                    .or_insert(value);
                return None;
            }
            ExprKind::If(test, then, otherwise) => {
                let outer = std::mem::replace(&mut self.is_in_test, true);
                self.lower(test);
                self.is_in_test = outer;
                // The checker chooses so between two spellings of one name.
                let is_spelling = then.span == otherwise.span;
                let arms = self.uncertainly(|it| [then, otherwise].map(|arm| it.lower(arm)));
                match arms {
                    [first, _] if is_spelling => return first,
                    [Some(first), Some(second)] => Kind::Either(first, second),
                    _ => return None,
                }
            }
            ExprKind::Match(subject, arms) => {
                self.lower(subject);
                let parts = arms.iter().flat_map(|arm| arm.guard.iter().chain([&arm.body]));
                let values =
                    self.uncertainly(|it| Vec::from_iter(parts.filter_map(|part| it.lower(part))));
                let either = values
                    .into_iter()
                    .reduce(|first, second| self.add(Kind::Either(first, second), expr))?;
                Kind::Either(either, self.add(Kind::Other, expr))
            }
            ExprKind::Loop { .. } | ExprKind::Lambda(..) | ExprKind::Handle { .. } => {
                self.uncertainly(|it| it.children(expr));
                return None;
            }
            ExprKind::Host(number, args) => {
                return self.host(HostOp::by_number(*number)?, args, expr);
            }
            ExprKind::Call(_, args) if args.is_empty() => {
                Kind::Resource(self.ck.preloaded_path(expr)?)
            }
            // It gives a dashed action in the spelling that the project has.
            ExprKind::Call(callee, args)
                if self.ck.world.peek(callee.id.into()).name == "action-name*" =>
            {
                return self.lower(&args[0]);
            }
            _ => {
                let is_test = self.is_in_test
                    && matches!(expr.kind, ExprKind::Call(..) | ExprKind::CallSlot(..));
                expr.for_each_child(|child| {
                    let step = self.lower(child);
                    self.tests.passed.extend(step.filter(|_| is_test));
                });
                self.has_left |= matches!(expr.kind, ExprKind::Return(_));
                let is_call = matches!(expr.kind, ExprKind::CallSlot(..))
                    && self.is_certain
                    && !self.has_left;
                if let Some(method) = is_call
                    .then(|| self.ck.method_called_at(self.source.module, expr.span))
                    .flatten()
                {
                    let name = self.ck.world.peek(method).name.replace('-', "_");
                    self.steps.certain_calls.insert(name.as_str().into());
                }
                return None;
            }
        };
        Some(self.add(kind, expr))
    }

    fn host(&mut self, op: &'static HostOp, args: &[Expr], expr: &Expr) -> Option<Id> {
        let mut access = |class, (name, written), way, has_receiver: bool| {
            let mut args = Vec::from_iter(args.iter().map(|arg| self.step(arg)));
            let receiver = has_receiver.then(|| args.remove(0));
            Kind::Access(Access { receiver, class, name, written, way, args })
        };
        let kind = match op.action {
            Action::Method { class, name, receiver, .. }
            | Action::VarargMethod { class, name, receiver, .. } => {
                access(Some(class), (name, name), Way::Call, receiver == Receiver::First)
            }
            Action::Call { name, written } => access(None, (name, written), Way::Call, true),
            Action::Get { name, written } => access(None, (name, written), Way::Get, true),
            Action::Set { name, written } => access(None, (name, written), Way::Set, true),
            Action::GetOrCall { name, written, is_path } => {
                access(None, (name, written), if is_path { Way::Get } else { Way::GetOrCall }, true)
            }
            Action::Literal(text) => Kind::Text(text),
            Action::Preload(path) => Kind::Resource(path),
            Action::Script(script) => Kind::Script(script.path),
            Action::Autoload(name) => Kind::Autoload(name),
            Action::CurrentInstance => Kind::Own,
            Action::Owner | Action::InstanceOf(_) => return self.lower(&args[0]),
            Action::Convert => Kind::Convert(self.step(&args[0])),
            Action::Construct { .. }
                if matches!(
                    op.result.variant_type(),
                    VariantType::Callable | VariantType::Signal
                ) && args.len() == 2 =>
            {
                Kind::Named(self.step(&args[0]), self.step(&args[1]))
            }
            Action::Construct { .. }
                if matches!(
                    op.result.variant_type(),
                    VariantType::StringName | VariantType::NodePath
                ) && args.len() == 1 =>
            {
                Kind::Convert(self.step(&args[0]))
            }
            Action::Is(_) => {
                let tested = self.step(&args[0]);
                self.tests.classes.push(tested);
                return None;
            }
            Action::Operator(Operator::In) => {
                let [name, _] = [0, 1].map(|index| self.step(&args[index]));
                self.steps
                    .guarded
                    .extend(self.steps.literal(name).map(|name| name.replace('-', "_")));
                return None;
            }
            Action::New | Action::Callable { .. } => {
                self.children(expr);
                if let Action::Callable { params, .. } = &op.action {
                    Kind::Closure(params.clone())
                } else {
                    Kind::New
                }
            }
            _ => {
                self.children(expr);
                return None;
            }
        };
        Some(self.add(kind, expr))
    }
}
