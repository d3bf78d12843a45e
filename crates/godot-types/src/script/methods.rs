//! Methods: what their signatures inherit, and calling them.
//!
//! Each has two slots. The second holds its body, for a caller that awaits it. The first holds the
//! same, unless the body awaits: then it holds a function that starts the body as a task.
//! A caller that uses the result takes the second too, since a subclass or a reload may make it
//! wait.

use std::sync::Arc;

use easy_ext::ext;
use turmeric_compiler::check::body::{after, discard};
use turmeric_compiler::check::call::Arg;
use turmeric_compiler::check::coerce::apply;
use turmeric_compiler::check::expr::Want;
use turmeric_compiler::checker::{Checker, Res, already_reported};
use turmeric_compiler::resolve::plain;
use turmeric_compiler::world::{DefId, DefKind, Info, ModuleId, Namespace};
use turmeric_engine_api::{Action, EngineType, VariantType, api};
use turmeric_ir::{Callee, Expr, ExprKind, Function, Intrinsic, Ty};
use turmeric_syntax::{Diagnostic, Form, Name, Span};

use super::{Class, Member};
use crate::calls::wrong_count;
use crate::host::{godot_name, owning_instance, zero_bits};
use crate::members::Access;
use crate::prelude::*;

/// A function that will call a method's slot, written once the method's signature is known.
#[derive(Clone, Copy)]
pub(super) struct LateCall {
    method: DefId,
    awaited: bool,
    uses_result: bool,
}

/// The parameters and result of a method that the engine calls on any script that defines it.
/// `count` is that of the script's parameters, which chooses where engines differ.
pub(super) fn hook_signature(
    native: &'static api::Class,
    name: &str,
    count: usize,
) -> Option<(Vec<EngineType>, EngineType)> {
    use EngineType::{Builtin, Variant, Void};
    let (property, dictionary) = (EngineType::STRING_NAME, Builtin(VariantType::Dictionary));
    Some(match name {
        "_notification" => (vec![EngineType::INT], Void),
        "_get" | "_property_get_revert" => (vec![property], Variant),
        "_set" => (vec![property, Variant], EngineType::BOOL),
        "_property_can_revert" => (vec![property], EngineType::BOOL),
        "_get_property_list" => (vec![], Builtin(VariantType::Array)),
        "_validate_property" => (vec![dictionary], Void),
        "_to_string" => (vec![], EngineType::STRING),
        _ => {
            let method = native.method(name).filter(|method| method.is_virtual)?.taking(count);
            (method.params.iter().map(|param| param.ty).collect(), method.result)
        }
    })
}

/// What the hooks of the addon's `ResourceFormat` take and give, where that is one fixed type.
fn format_hook_type(name: &str, index: Option<usize>) -> Option<EngineType> {
    Some(EngineType::Builtin(match (name, index) {
        ("_get_extensions" | "_get_dependencies", None) => VariantType::PackedStringArray,
        (
            "_decode" | "_get_dependencies" | "_rename_dependencies" | "_before_overwrite",
            Some(0),
        ) => VariantType::PackedByteArray,
        ("_rename_dependencies", Some(1)) => VariantType::Dictionary,
        _ => return None,
    }))
}

#[ext(ScriptMethodsExt)]
pub(crate) impl Checker<'_> {
    /// The method of a base script that has this name.
    fn inherited_method(&mut self, class: &Class, name: Name) -> Option<(Arc<Class>, DefId)> {
        match self.class_member(class.base.as_ref()?, godot_name(&name), true, Span::default()) {
            Ok(Some(Member::Method(class, def))) => Some((class, def)),
            _ => None,
        }
    }

    /// The method whose slots this one takes. Each script's `_init` has parameters of its own.
    fn overridden(&mut self, class: &Class, def: DefId) -> Option<(Arc<Class>, DefId)> {
        let name = self.world[def].name;
        self.inherited_method(class, name)
            .filter(|&(_, base)| name != "_init" && self.is_method(base))
    }

    /// The type of an unannotated parameter, or with no index of the result.
    fn engine_unwritten_type(&mut self, def: DefId, index: Option<usize>) -> Option<Ty> {
        if !self.in_script() || self.world[def].kind != DefKind::Function {
            return None;
        }
        let (name, class) = (godot_name(&self.world[def].name), self.own_class());
        if name == "_init" {
            return index.is_none().then_some(Ty::NIL);
        }
        if let Some(class) = class.as_ref().filter(|_| self.is_method(def)) {
            if let Some((_, base)) = self.overridden(class, def) {
                let signature = self.signature(base).filter(|found| found.generics.is_empty())?;
                let ty = index.map_or(Some(signature.result), |index| {
                    Some(signature.params.get(index)?.ty)
                })?;
                return (!self.has_unknowns(ty)).then_some(ty);
            }
            let names = |accessor: Option<(Name, Span)>| {
                accessor.is_some_and(|(written, _)| godot_name(&written) == name)
            };
            let typed =
                class.declaration.fields.iter().enumerate().filter(|(_, field)| field.ty.is_some());
            if let Some((at, field)) =
                typed.into_iter().find(|(_, field)| names(field.getter) || names(field.setter))
            {
                let ty = self.script_field(class, at, field.span).ok()?.ty;
                return Some(if names(field.setter) && index.is_none() { Ty::NIL } else { ty });
            }
        }
        if !name.starts_with('_') {
            return None;
        }
        // With no `:extends`, a script may be attached to anything, and a Control has the most hooks.
        let native =
            class.filter(|class| !class.open).map_or("Control".into(), |class| class.object.class);
        if let Some(ty) = format_hook_type(&name, index).filter(|_| native == "ResourceFormat") {
            return Some(self.script_type(ty));
        }
        let (params, result) =
            hook_signature(self.native_class(native), &name, index.map_or(0, |it| it + 1))?;
        let ty = index.map_or(Some(result), |index| params.get(index).copied())?;
        Some(self.script_type(ty))
    }

    /// Whether parameters that nothing has pinned down may become generic.
    fn engine_may_generalise(&mut self, def: DefId) -> bool {
        let Info::Function(signature) = self.world[def].info.clone() else { return true };
        if !self.is_method(def) {
            return true;
        }
        // A method must have one signature, and the engine may give such a parameter anything.
        let variant = self.variant_type();
        for ty in signature.params.iter().map(|param| param.ty).chain(signature.rest) {
            if self.is_unknown(ty) {
                // One that needs arithmetic or an order stays unknown, and so becomes an `int`.
                self.attempt(|ck| Ok(ck.unify(ty, variant))).ok();
            }
        }
        false
    }

    /// Whether a function's own body awaits, directly or through one of its module's macros.
    fn is_task(&mut self, def: DefId) -> bool {
        let module = self.world[def].module;
        if let Some(&known) = self.script(module).tasks.get(&def) {
            return known;
        }
        let awaits =
            self.reading_as(module, |ck| ck.awaits(&ck.world[def].form, module, &mut vec![]));
        self.script(module).tasks.insert(def, awaits);
        awaits
    }

    fn awaits(&self, form: &Form, module: ModuleId, seen: &mut Vec<DefId>) -> bool {
        let head = form.as_call().map(|(head, _)| head);
        let is_apart = |head: Name| matches!(plain(head), "fn" | "λ" | "async" | "gen");
        if head.is_some_and(is_apart) && seen.is_empty() {
            return false;
        }
        let called = head.and_then(|head| self.lookup_from(module, Namespace::Macro, head));
        if let Some(def) = called.filter(|def| !seen.contains(def)) {
            let mut deeper = [&seen[..], &[def]].concat();
            if self.awaits(&self.world[def].form, self.world[def].module, &mut deeper) {
                return true;
            }
        }
        form.as_symbol().is_some_and(|name| plain(name) == "await")
            || form.children().iter().any(|child| self.awaits(child, module, seen))
    }

    /// The first of a method's slots. There is none while its signature is being inferred.
    fn method_slot(&mut self, class: &Class, def: DefId) -> Option<u32> {
        if let Some(&slot) = self.script(class.module).method_slots.get(&def) {
            return Some(slot);
        }
        let slot = match self.overridden(class, def) {
            Some((class, base)) => self.method_slot(&class, base)?,
            None => {
                let types: Vec<Ty> = self.signature(def)?.types().collect();
                if self.world[def].busy && types.iter().any(|&ty| self.types.is_open(ty)) {
                    return None;
                }
                let signature = self.types.function(&types, Ty::NIL);
                let name = godot_name(&self.world[def].name);
                self.world.engine_mut().slots.method(class.id, name, signature)
            }
        };
        self.script(class.module).method_slots.insert(def, slot);
        Some(slot)
    }

    /// A call with every argument but the instance. A method is never curried.
    fn checked_call(
        &mut self,
        def: DefId,
        args: Vec<Arg>,
        want: Want,
        span: Span,
    ) -> Res<(Callee, Vec<Expr>, Ty)> {
        let signature = self.signature(def).ok_or_else(|| already_reported(span))?;
        let (least, most) =
            (signature.required(), signature.rest.is_none().then_some(signature.params.len()));
        if args.len() < least || most.is_some_and(|most| args.len() > most) {
            let shown = signature.map_types(|ty| self.resolve(ty)).parameter_texts(self.types);
            return Err(wrong_count(&self.world[def].name, least, most, args.len(), span)
                .with_help(format!("its parameters are `[{}]`", shown.join(" "))));
        }
        match self.call_def(def, args, want, span)? {
            Expr { kind: ExprKind::Call(callee, values), ty, .. } => Ok((callee, values, ty)),
            _ => Err(already_reported(span)),
        }
    }

    /// Whether the call at `span` stands directly inside an `await`.
    fn take_await(&mut self, span: Span) -> bool {
        let awaited = self.world.engine_mut().awaited.as_mut().filter(|(form, _)| *form == span);
        awaited.map(|(_, taken)| *taken = true).is_some()
    }

    fn refuse_task_result(&mut self, def: DefId, want: Want, span: Span) -> Res<()> {
        if self.signature(def).is_some_and(|signature| signature.result != Ty::NIL) {
            self.script(self.body.module).started_tasks.insert(span, def);
        }
        if matches!(want, Want::Type(_)) { Err(self.not_ready(def, span)) } else { Ok(()) }
    }

    /// Refuses an argument that only starts a task, even where any type would do.
    fn engine_argument_value(&mut self, value: Expr, form: &Form) -> Expr {
        let started = (value.ty == Ty::NIL && self.in_script())
            .then(|| self.script(self.body.module).started_tasks.get(&form.span).copied());
        match started.flatten() {
            Some(def) => self.fail(self.not_ready(def, form.span)),
            None => value,
        }
    }

    fn not_ready(&self, def: DefId, span: Span) -> Diagnostic {
        let message = format!("`{}` awaits, so its result is not ready yet", self.world[def].name);
        Diagnostic::error(span, message).with_help("wait for it: `(await (...))`")
    }

    /// Calls a method through its slot, so that a subclass's or a reloaded version is the one that
    /// runs.
    fn call_method(
        &mut self,
        instance: Expr,
        (class, def): (&Class, DefId),
        args: Vec<Arg>,
        want: Want,
        span: Span,
    ) -> Res<Expr> {
        if self.signature(def).is_some_and(|signature| !signature.generics.is_empty()) {
            return self.call_exactly(instance, def, args, want, span);
        }
        let (callee, mut values, result) = self.checked_call(def, args, want, span)?;
        values.insert(0, instance);
        let awaited = self.take_await(span);
        let uses_result = want != Want::Discard && !self.is_task(def);
        if awaited || !self.is_task(def) {
            self.script(self.body.module).joined_calls.entry(span).or_default().push(def);
        }
        let slot = match DefId::from(callee.id) == def {
            true => self.method_slot(class, def),
            false => self.general_slot(class, def),
        };
        let kind = match slot {
            Some(slot) => {
                let joins = awaited || uses_result && self.shallow(result) != Ty::NIL;
                ExprKind::CallSlot(slot + u32::from(joins), values)
            }
            None => {
                let (name, at) = (self.world[def].name, self.world[def].span);
                let caller = self.world.reader();
                let stub = self.as_seen_from(caller, |ck| ck.new_function(name, at, None));
                self.world[stub].busy = true;
                let late = LateCall { method: def, awaited, uses_result };
                self.script(caller).late_calls.insert(stub, late);
                ExprKind::Call(Callee { id: stub.into(), type_args: vec![] }, values)
            }
        };
        let call = Expr::new(kind, result, span);
        if awaited || !self.is_task(def) {
            return Ok(self.rechecking(call, Some(def)));
        }
        self.refuse_task_result(def, want, span)?;
        // Even a task that never ends comes back at its first suspension.
        Ok(discard(Expr { ty: if result == Ty::NEVER { Ty::NIL } else { result }, ..call }))
    }

    /// Calls this very method, whatever overrides it.
    fn call_exactly(
        &mut self,
        instance: Expr,
        def: DefId,
        args: Vec<Arg>,
        want: Want,
        span: Span,
    ) -> Res<Expr> {
        let (callee, mut values, result) = self.checked_call(def, args, want, span)?;
        values.insert(0, instance);
        if self.take_await(span) || !self.is_task(def) {
            return Ok(Expr::new(ExprKind::Call(callee, values), result, span));
        }
        self.refuse_task_result(def, want, span)?;
        self.start_task(callee, values, result, span)
    }

    /// Runs a call as a task of its own, up to its first suspension.
    fn start_task(
        &mut self,
        callee: Callee,
        values: Vec<Expr>,
        result: Ty,
        span: Span,
    ) -> Res<Expr> {
        let mut setup = vec![];
        let values = values.into_iter().map(|value| self.hoist(value, &mut setup)).collect();
        let task = self.closure(&[], span, |_, _| {
            Ok(discard(Expr::new(ExprKind::Call(callee, values), result, span)))
        })?;
        let future = self.library_type("Future", &[Ty::NIL], span)?;
        Ok(after(setup, discard(apply(Intrinsic::Spawn, task, future))))
    }

    /// A top-level form may call a method that does not use its instance, as upstream's scripts do.
    fn call_without_instance(&mut self, def: DefId, access: Access) -> Res<Expr> {
        let (args, nothing) =
            (access.args.unwrap_or_default(), zero_bits(self.instance_type(), access.span));
        match self.is_method(def) {
            true => self.call_exactly(nothing, def, args, access.want, access.span),
            false => self.call_def(def, args, access.want, access.span),
        }
    }

    /// Calls a method of an object, or names it.
    fn use_method(
        &mut self,
        object: Expr,
        (class, def): (&Arc<Class>, DefId),
        access: Access,
    ) -> Res<Expr> {
        if self.has_spoiled_signature(class, def) {
            return Ok(self.dynamic_member(object, access));
        }
        let (name, Access { args, want, span, .. }) = (access.name(), access);
        let Some(args) = args else {
            return self.method_value(object, (class, def), name, want, span);
        };
        let mut setup = vec![];
        if self.is_method(def) {
            let instance = self.instance_of(object, class, &mut setup);
            let mut call = self.call_method(instance, (class, def), args, want, span)?;
            if !setup.is_empty() && matches!(call.kind, ExprKind::Call(..)) {
                // A tail call would let go of the object first.
                call = self.hoist(call, &mut setup);
            }
            return Ok(after(setup, call));
        }
        let (callee, values, result) = self.checked_call(def, args, want, span)?;
        if owning_instance(&object).is_some() {
            return Ok(Expr::new(ExprKind::Call(callee, values), result, span));
        }
        let instance = self.instance_of(object, class, &mut setup);
        let instance = self.hoist(instance, &mut setup);
        let values = values.into_iter().map(|value| self.hoist(value, &mut setup)).collect();
        let call =
            self.on_behalf_of(instance, Expr::new(ExprKind::Call(callee, values), result, span))?;
        Ok(after(setup, call))
    }

    /// Whether an error in another script has left the types of its method unknown. A call of it is
    /// then made by name, so that the error stops only that script.
    fn has_spoiled_signature(&mut self, class: &Class, def: DefId) -> bool {
        let signature = self.signature(def);
        let is_spoiled = |ty| self.is_spoiled_type(ty, &mut Default::default());
        self.world.has_errors(class.module)
            && !self.world.lineage(self.world.reader()).contains(&class.module)
            && signature.is_none_or(|signature| signature.types().any(is_spoiled))
    }

    /// A method that is named and not called: a closure where one is wanted, and else a Callable.
    fn method_value(
        &mut self,
        object: Expr,
        (class, def): (&Arc<Class>, DefId),
        name: Name,
        want: Want,
        span: Span,
    ) -> Res<Expr> {
        let (signature, _) = self.instantiate(def, span)?;
        let mut params: Vec<Ty> = signature.fixed().iter().map(|param| param.ty).collect();
        let wanted = if let Want::Type(ty) = want { self.shallow(ty) } else { Ty::NIL };
        match self.types.kind(wanted).clone() {
            turmeric_ir::TyKind::Fn(given, _) => {
                let most = if signature.rest.is_some() { usize::MAX } else { params.len() };
                let count = given.len().clamp(signature.required(), most);
                params.resize(count, signature.rest.unwrap_or(Ty::ERROR));
                for index in self.guessed_ints(def) {
                    if given.get(index).is_some_and(|&ty| self.needs_general_version(def, ty)) {
                        params[index] = given[index];
                    }
                }
            }
            _ if self.is_exposed(def) && signature.rest.is_some() => {
                let ty = self.builtin_type(VariantType::Callable);
                return Ok(self.named_on_object(object, name, ty, span));
            }
            _ if self.is_exposed(def) => {
                let mut result = signature.result;
                if let Some(general) = self.general_version(def).and_then(|it| self.signature(it)) {
                    let variant = self.variant_type();
                    self.guessed_ints(def).into_iter().for_each(|index| params[index] = variant);
                    result = if general.result == variant { variant } else { result };
                }
                let signature = (&params[..], signature.required(), result);
                return Ok(self.method_callable(object, name, signature, want, span));
            }
            _ => {}
        }
        // The closure captures the object under the method's name, so its Callable is the method's.
        let (ty, instance) = (object.ty, owning_instance(&object).cloned());
        let target = instance.clone().unwrap_or(object);
        let called = self.called_temporary(target.ty, &name, span);
        let closure = self.closure(&params, span, |ck, args| {
            let object = match instance {
                Some(_) => ck.host(Action::Owner, vec![ck.read(called, span)], ty, span),
                None => ck.read(called, span),
            };
            let args = args.into_iter().map(Arg::Done).collect();
            let access = Access::call(name, span, args, Want::Result, span);
            Ok(after(vec![ck.read(called, span)], ck.use_method(object, (class, def), access)?))
        })?;
        Ok(after(vec![Expr::bind(called, target)], closure))
    }

    /// Whether the engine can call a function by its name.
    fn is_exposed(&mut self, def: DefId) -> bool {
        self.world[def].kind == DefKind::Function
            && !self.world[def].private
            && self.signature(def).is_some()
    }

    /// `(super args...)`, or with a name `(super.name args...)`.
    fn call_super(
        &mut self,
        name: Option<Name>,
        head: Span,
        args: Vec<Arg>,
        want: Want,
        span: Span,
    ) -> Res<Expr> {
        let method = self.body.def.filter(|&def| self.is_method(def)).zip(self.own_class());
        let (def, class) = method.ok_or_else(|| {
            Diagnostic::error(head, "`super` can stand only in a method of a `defgodot-script`")
        })?;
        let (written, object) =
            (name.unwrap_or(self.world[def].name), self.self_object("super", head)?);
        if let Some((base, def)) = self.inherited_method(&class, written) {
            self.note_def(head, def);
            let instance = self.instance_of(object, &base, &mut vec![]);
            return if self.is_method(def) {
                self.call_exactly(instance, def, args, want, span)
            } else {
                self.call_def(def, args, want, span)
            };
        }
        let (name, native) = (godot_name(&written), self.native_class(class.object.class));
        match native.method(&name).filter(|method| !method.is_virtual) {
            Some(method) => self.call_engine_method(
                method,
                Some(object),
                turmeric_engine_api::Receiver::First,
                args,
                want,
                span,
            ),
            // The engine's hooks do nothing unless a script defines them.
            None if name == "_init" || hook_signature(native, &name, 0).is_some() => {
                let result = hook_signature(native, &name, 0)
                    .map_or(Ty::NIL, |(_, result)| self.script_type(result));
                Ok(after(self.loose_arguments(args), self.zero(result, span)))
            }
            None if class.broken => Err(already_reported(span)),
            None => Err(Diagnostic::error(
                head,
                format!("no class that this script extends has a method `{written}`"),
            )),
        }
    }

    /// Writes a function that stood in for a call of a method, if that has been inferred by now.
    fn finish_late_call(&mut self, stub: DefId) {
        let module = self.world[stub].module;
        let Some(late) = self.script(module).late_calls.get(&stub).copied() else { return };
        let LateCall { method, awaited, uses_result } = late;
        let slot = self.reading_as(module, |ck| {
            let class = ck.class_of(ck.world[method].module)?;
            ck.method_slot(&class, method)
        });
        let Some(slot) = slot else { return };
        let made = self.forwarding(module, method, |ck, values, result, span| {
            if awaited || !ck.is_task(method) {
                ck.script(module).joined_calls.entry(span).or_default().push(method);
            }
            let joins = awaited || uses_result && result != Ty::NIL;
            Ok(Expr::new(ExprKind::CallSlot(slot + u32::from(joins), values), result, span))
        });
        let function = self.world[made].body.as_deref().cloned();
        self.world[stub].body =
            function.map(|function| Function { id: stub.into(), ..function }.into());
        self.world[stub].info = self.world[made].info.clone();
        self.world[stub].busy = false;
    }

    /// A function with a method's signature, instance included, that stack traces leave out. It
    /// lasts for this compilation.
    fn forwarding(
        &mut self,
        module: ModuleId,
        method: DefId,
        body: impl FnOnce(&mut Self, Vec<Expr>, Ty, Span) -> Res<Expr>,
    ) -> DefId {
        let (name, span) = (self.world[method].name, self.world[method].span);
        let made = self.make_function(module, name, span, |ck| {
            let signature = ck.signature(method).ok_or_else(|| already_reported(span))?;
            let mut params = vec![ck.bind_instance(span)];
            params.extend(signature.params.iter().map(|param| ck.temporary(param.ty, false, span)));
            let values = params.iter().map(|&param| ck.read(param, span)).collect();
            Ok((params, body(ck, values, signature.result, span)?))
        });
        self.for_this_compilation(made);
        self.hidden(made)
    }
}
