//! Where each of Turmeric's values is going, which decides how it crosses.
//!
//! This runs on a function's finished tree, since only then are its types all known.

use easy_ext::ext;
use turmeric_compiler::checker::{Checker, error_expr};
use turmeric_compiler::world::{DefId, ModuleId};
use turmeric_engine_api::{Action, Api, EngineType, HostOp, Operator, VariantType, api};
use turmeric_ir::{Expr, ExprKind, Intrinsic, Literal, LocalId, Ty};
use turmeric_syntax::{Diagnostic, Span};

use super::{Source, Way};
use crate::containers::Container;
use crate::prelude::*;

/// Methods that hand a Variant on to a script, and keep nothing that could be saved.
const FORWARDERS: [&str; 5] = ["set", "set_deferred", "callv", "bindv", "propagate_call"];

/// The methods of containers that store an argument. The others only compare theirs.
const STORERS: [&str; 5] = ["push_front", "insert", "fill", "set", "get_or_add"];

/// The engine's functions that make bytes of a Variant. They write an object as its id, unless a
/// last argument asks for whole objects.
const ENCODERS: [&str; 4] = ["store_var", "put_var", "encode_var", "var_to_bytes"];

/// What an operation does with its operands.
#[derive(Clone, Copy)]
pub(crate) enum Route {
    /// Nothing that a value's data would not do for.
    Plain,
    /// It calls what may be a Turmeric function, which the extension can tell.
    Calls,
    /// It hands them on to a function or a property by a way that the extension cannot follow.
    Forwards,
    /// It sends them to another process, or makes bytes of them.
    Sends,
    /// The engine reads them, and may keep them.
    Reads,
    /// It makes a container of one, with another type of element.
    Retypes,
    /// It looks for them in a container of this type.
    Finds(Container),
    /// It stores them in a container, of this type if that is known.
    Stores(Option<Container>),
}

#[ext(CrossingRoutesExt)]
pub(crate) impl Checker<'_> {
    fn route_crossings(&mut self, body: &mut Expr) {
        self.route_within(body, false);
    }

    /// `is_forwarded` says that a literal array here is only a list of arguments.
    fn route_within(&mut self, expr: &mut Expr, is_forwarded: bool) {
        let op = host_op(expr);
        let route = match op {
            Some(op) if op.action == Action::Collect && is_forwarded => Route::Forwards,
            Some(op) => self.route_of(op, expr),
            None => Route::Plain,
        };
        let forwards = op.is_some_and(|op| match op.action {
            Action::Collect => false,
            Action::Convert => is_forwarded,
            _ => matches!(route, Route::Forwards),
        });
        if matches!(route, Route::Sends) {
            expr.for_each_child_mut(|operand| self.route_sent(operand));
        }
        expr.for_each_child_mut(|child| self.route_within(child, forwards));
        match (&mut expr.kind, op) {
            (ExprKind::Host(number, operands), Some(op)) if !matches!(route, Route::Plain) => {
                for (index, operand) in operands.iter_mut().enumerate().skip(receivers(op)) {
                    self.reroute(operand, route).inspect(|&ty| retype(number, index, ty));
                }
            }
            (ExprKind::Block(items), _) => {
                for next in 1..items.len() {
                    let (before, after) = items.split_at_mut(next);
                    if let ExprKind::Let(local, value) = &mut before[next - 1].kind
                        && self.local(*local).name.is_empty()
                        && self.is_converted(value)
                    {
                        self.route_assigned(*local, value, &mut after[0]);
                    }
                }
            }
            (ExprKind::Call(callee, operands), _) => {
                let def = &self.world[DefId::from(callee.id)];
                let source =
                    Source::of_method(&def.name).filter(|_| def.module == ModuleId::LIBRARY);
                // Only a container of Turmeric's values holds parcels, whatever a variable turns out to be.
                let is_open_element =
                    source == Some(Source::Container) && self.types.is_open(expr.ty);
                if is_open_element || source.is_some() && self.takes_parcels(expr.ty) {
                    ask_for_parcel(&mut operands[0]);
                }
            }
            _ => {}
        }
        if let Err(fault) = self.watch_arguments(expr) {
            *expr = self.fail(fault);
        }
    }

    /// Sends the values that an operand is written with: in its literals, and in each of its branches.
    fn route_sent(&mut self, expr: &mut Expr) {
        if self.is_converted(expr) {
            self.reroute(expr, Route::Sends);
            return;
        }
        let action = host_op(expr).map(|op| &op.action);
        let is_variant = self.is_dynamic(expr.ty);
        let is_untyped = self.container(expr.ty).is_some_and(|it| self.is_dynamic(it.element));
        if !is_variant && !is_untyped {
            return;
        }
        match &mut expr.kind {
            ExprKind::Block(items) => {
                items.last_mut().into_iter().for_each(|it| self.route_sent(it))
            }
            ExprKind::If(_, yes, no) => [yes, no].into_iter().for_each(|it| self.route_sent(it)),
            ExprKind::Match(_, arms) => {
                arms.iter_mut().for_each(|arm| self.route_sent(&mut arm.body))
            }
            ExprKind::Intrinsic(Intrinsic::Relabel, operands) => self.route_sent(&mut operands[0]),
            ExprKind::Host(number, operands)
                if matches!(action, Some(Action::Collect | Action::Convert)) =>
            {
                for (index, operand) in operands.iter_mut().enumerate() {
                    self.route_sent(operand);
                    self.reroute(operand, Route::Sends).inspect(|&ty| retype(number, index, ty));
                }
            }
            _ => {}
        }
    }

    /// An assignment binds its value to a temporary, which an operation in `write` then stores.
    fn route_assigned(&mut self, local: LocalId, value: &mut Expr, write: &mut Expr) {
        let is_local = |operand: &Expr| matches!(operand.kind, ExprKind::Local(it) if it == local);
        let position = match &write.kind {
            ExprKind::Host(_, operands) => operands.iter().position(is_local),
            _ => None,
        };
        let Some((index, op)) = position.zip(host_op(write)) else {
            return write.for_each_child_mut(|child| self.route_assigned(local, value, child));
        };
        let route = self.route_of(op, write);
        if let ExprKind::Host(number, _) = &mut write.kind
            && index >= receivers(op)
        {
            self.reroute(value, route).inspect(|&ty| retype(number, index, ty));
        }
    }

    /// Whether the checker has made a Variant of a value, and the script has not asked for that.
    fn is_converted(&self, value: &Expr) -> bool {
        matches!(&value.kind, ExprKind::Call(callee, _)
            if self.is_library(callee.id.into(), Way::Variant.method()))
    }

    fn route_of(&mut self, op: &HostOp, expr: &Expr) -> Route {
        let ExprKind::Host(_, operands) = &expr.kind else { return Route::Plain };
        let target = operands.first().map(|target| match &target.kind {
            // A container's methods are called on it as an untyped one.
            ExprKind::Intrinsic(Intrinsic::Relabel, typed) => typed[0].ty,
            _ => target.ty,
        });
        let container = target.and_then(|ty| self.container(ty));
        match op.action {
            Action::VarargMethod { name, .. }
            | Action::BuiltinMethod { name, .. }
            | Action::Call { name, .. }
                if name == "rpc" || name == "rpc_id" =>
            {
                Route::Sends
            }
            Action::Method { name, .. }
            | Action::BuiltinMethod { name, .. }
            | Action::Utility { name, .. }
                if ENCODERS.contains(&name.as_str()) =>
            {
                let is_true = |it: &Expr| matches!(it.kind, ExprKind::Literal(Literal::Bool(true)));
                if operands.last().is_some_and(is_true) { Route::Reads } else { Route::Sends }
            }
            Action::Collect => Route::Stores(self.container(expr.ty)),
            Action::SetIndex if target.is_some_and(|ty| self.as_object(ty).is_some()) => {
                Route::Forwards
            }
            Action::Append | Action::SetIndex => Route::Stores(container),
            Action::Set { .. } if container.is_some() => Route::Stores(container),
            Action::BuiltinMethod { name, .. } if container.is_some() => {
                if STORERS.contains(&name.as_str()) {
                    Route::Stores(container)
                } else {
                    container.map_or(Route::Plain, Route::Finds)
                }
            }
            Action::GetIndex => container.map_or(Route::Plain, Route::Finds),
            Action::Operator(Operator::In) => {
                self.container(operands[1].ty).map_or(Route::Plain, Route::Finds)
            }
            // Joining two arrays makes an untyped one, unless they are alike.
            Action::Operator(_) if op.result.variant_type() == VariantType::Array => {
                if self.may_hold_references(expr.ty) { Route::Plain } else { Route::Reads }
            }
            Action::Convert
                if operands.iter().any(|it| self.is_converted(it))
                    && self.container(expr.ty).is_some() =>
            {
                Route::Retypes
            }
            Action::Call { name, .. } if name == "callv" || name == "bindv" => Route::Forwards,
            Action::Call { .. } | Action::Set { .. } => Route::Calls,
            Action::BuiltinMethod {
                owner: VariantType::Callable | VariantType::Signal,
                vararg,
                ..
            } => {
                if vararg {
                    Route::Calls
                } else {
                    Route::Forwards
                }
            }
            Action::VarargMethod { class, name, .. }
                if class == "Object"
                    && ["call", "call_deferred", "emit_signal"].contains(&&*name) =>
            {
                Route::Calls
            }
            Action::New if is_turmeric_class(op.result) => Route::Calls,
            Action::VarargMethod { .. } | Action::New => Route::Forwards,
            Action::Operator(_) => Route::Forwards,
            Action::Method { class, name, .. }
                if FORWARDERS.contains(&name.as_str())
                    && Api::of(api::OLDEST)
                        .class(&class)
                        .is_some_and(|it| it.name == "Object" || it.name == "Node") =>
            {
                Route::Forwards
            }
            Action::Method { .. } | Action::BuiltinMethod { .. } | Action::Utility { .. } => {
                Route::Reads
            }
            _ => Route::Plain,
        }
    }

    /// Has an operand cross as its route needs. Gives its engine type, if it is a Turmeric value.
    fn reroute(&mut self, operand: &mut Expr, route: Route) -> Option<EngineType> {
        let is_converted = self.is_converted(operand);
        let is_as_it_is = match route {
            Route::Finds(_) => true,
            Route::Sends if self.hides_objects(operand.ty) => false,
            _ => !self.may_hold_references(operand.ty),
        };
        if !is_converted && is_as_it_is {
            return None;
        }
        let value = match std::mem::replace(operand, error_expr(Span::default())) {
            Expr { kind: ExprKind::Call(_, mut values), .. } if is_converted => values.remove(0),
            container => container,
        };
        let way = match route {
            Route::Stores(Some(found)) if [found.key, found.element].contains(&value.ty) => {
                Way::Element
            }
            Route::Finds(found) if [found.key, found.element].contains(&value.ty) => {
                self.refuse_unless_findable(&value, found);
                Way::Element
            }
            Route::Sends => {
                self.refuse_unless_sendable(&value);
                Way::Message
            }
            Route::Stores(_) | Route::Reads | Route::Retypes if self.is_new_container(&value) => {
                self.refuse_unless_data(&value);
                Way::Copy
            }
            Route::Calls if self.takes_parcels(value.ty) || self.types.is_open(value.ty) => {
                Way::Parcel
            }
            Route::Stores(_) | Route::Reads
                if self.in_script() && self.needs_reference(value.ty) =>
            {
                let fault = self.unsaid_sharing(value.ty, value.span);
                self.report(fault);
                Way::Variant
            }
            Route::Stores(_) | Route::Finds(_) | Route::Reads if self.is_own_union(value.ty) => {
                Way::Copy
            }
            Route::Retypes if self.in_script() && self.holds_references(value.ty) => {
                let message = format!(
                    "a `{}` holds shared values, which only its own type can read",
                    self.show(value.ty)
                );
                let help = match self.copying_form(value.ty) {
                    Some(copy) => {
                        format!("keep its type, or write `{copy}` for a copy in plain data")
                    }
                    None => "keep its type".into(),
                };
                self.report(Diagnostic::error(value.span, message).with_help(help));
                Way::Variant
            }
            _ => Way::Variant,
        };
        *operand = self.sent(value, way);
        Some(if way == Way::Parcel { EngineType::Parcel } else { EngineType::Variant })
    }

    /// Whether this is `(Array xs)` or `(Dictionary m)`, which asks for a copy by name.
    fn is_new_container(&mut self, value: &Expr) -> bool {
        let is_copy =
            |def| ["items->array*", "map->dictionary*"].iter().any(|it| self.is_library(def, it));
        matches!(&value.kind, ExprKind::Call(callee, _) if is_copy(callee.id.into()))
            && self.holds_references(value.ty)
    }

    /// The engine finds data by its content and a parcel by its identity, which only some values have.
    fn refuse_unless_findable(&mut self, value: &Expr, within: Container) {
        let ty = self.option_payload(value.ty).unwrap_or(value.ty);
        let has_identity = self.is_heap(ty) || self.library_args(ty, "Vec").is_some();
        let is_sought = value.ty == within.visited() && self.in_script();
        if is_sought && !has_identity && self.is_opaque(ty) && self.needs_reference(ty) {
            let message = format!(
                "the engine cannot look for a `{}`, which is neither plain data nor `^heap`",
                self.show(ty)
            );
            let fault = Diagnostic::error(value.span, message);
            self.report(fault.with_help("keep these in a `Vec` or a `MutableMap`"));
        }
    }

    /// Reports a value that is to be copied as data, if its type has none.
    fn refuse_unless_data(&mut self, value: &Expr) {
        if let Err(obstacle) = self.data_schema(value.ty) {
            self.report(obstacle.error(value.span, "copy the parts that are data"));
        }
    }

    /// The same for a value that is to leave the process. An engine value goes as from GDScript.
    fn refuse_unless_sendable(&mut self, value: &Expr) {
        if (self.has_own_data(value.ty) || self.hides_objects(value.ty))
            && let Err(mut obstacle) = self.check_storable(value.ty)
        {
            obstacle.cause.insert_str(0, "this cannot be sent or stored, since ");
            let help = "use something that stands for it, such as a name or a path";
            self.report(obstacle.error(value.span, help));
        }
    }

    /// The form that gives the engine a copy of a value, if there is one.
    fn copying_form(&mut self, ty: Ty) -> Option<&'static str> {
        self.check_data(ty).ok()?;
        Some(match ty {
            _ if self.check_storable(ty).is_ok() => "(to-data ...)",
            _ if self.holds_references(ty) || self.is_own_union(ty) => "(:: ... Variant)",
            _ if self.is_map(ty) || self.struct_fields(ty).is_some() => "(Dictionary ...)",
            _ => self.is_listed(ty).then_some("(Array ...)")?,
        })
    }

    /// Whether this is one of the library's collections that `(Array xs)` copies.
    fn is_listed(&mut self, ty: Ty) -> bool {
        let names = ["Vec", "Set", "MutableSet", "Cons"];
        names.iter().any(|name| self.library_args(ty, name).is_some())
    }

    fn unsaid_sharing(&mut self, ty: Ty, span: Span) -> Diagnostic {
        let message = match self.check_data(ty) {
            Err(it) => format!("the engine cannot read this, since {}", it.cause),
            Ok(_) => {
                format!(
                    "a `{}` is shared, so the engine needs a copy or a reference",
                    self.show(ty)
                )
            }
        };
        let reference = "`(reference ...)` for the value itself, which only Turmeric can read";
        Diagnostic::error(span, message).with_help(match self.copying_form(ty) {
            Some(copy) => format!("write `{copy}` for a copy in plain data, or {reference}"),
            None => format!("write {reference}"),
        })
    }
}

fn host_op(expr: &Expr) -> Option<&'static HostOp> {
    if let ExprKind::Host(number, _) = expr.kind { HostOp::by_number(number) } else { None }
}

/// Changes the type of one parameter of the operation with this number.
fn retype(number: &mut u32, index: usize, ty: EngineType) {
    if let Some(op) = HostOp::by_number(*number).filter(|op| op.params[index] != ty) {
        let mut op = op.clone();
        op.params[index] = ty;
        *number = op.intern();
    }
}

/// How many of an operation's first operands are what it works on, and not what it is given.
fn receivers(op: &HostOp) -> usize {
    match op.action {
        Action::BuiltinMethod { is_static, .. } => usize::from(!is_static),
        Action::Append | Action::GetIndex | Action::SetIndex => 1,
        Action::Set { .. } | Action::Call { .. } => 1,
        _ => 0,
    }
}

fn is_turmeric_class(ty: EngineType) -> bool {
    matches!(ty, EngineType::Object(object) if object.script.is_some_and(|it| it.id.is_some()))
}

/// Has the operation that gives a Variant leave a parcel closed.
fn ask_for_parcel(value: &mut Expr) {
    match &mut value.kind {
        ExprKind::Block(items) => items.last_mut().into_iter().for_each(ask_for_parcel),
        ExprKind::Host(number, _) => {
            let may_give_one = |op: &&HostOp| {
                op.result == EngineType::Variant
                    && match op.action {
                        Action::VarargMethod { class, name, .. } => {
                            class == "Object" && name == "call"
                        }
                        Action::Call { .. } | Action::Get { .. } | Action::GetOrCall { .. } => true,
                        Action::GetIndex | Action::BuiltinMethod { .. } => true,
                        _ => false,
                    }
            };
            if let Some(op) = HostOp::by_number(*number).filter(may_give_one) {
                *number = HostOp { result: EngineType::Parcel, ..op.clone() }.intern();
            }
        }
        _ => {}
    }
}
