//! Members that are found at run time, be they written after a dot or named in a string.

use std::rc::Rc;

use turmeric_compiler::{Symbol, SymbolKind};
use turmeric_engine_api::{EngineType, VariantType};
use turmeric_godot_types::{MemberOutline, engine_symbols, script_name, type_text};
use turmeric_syntax::{Diagnostic, Name, Span};

use super::Uses;
use super::steps::{Access, Id, Way};
use super::values::{Fault, Outcome, Value, worded};
use crate::classes::{Lookup, Sought, Subject, parameter_texts, symbol_of};
use crate::codes::*;
use crate::fitting::{count_taken, takes};
use crate::wording::{advising, being, listing};

/// What a method does with the member that one of its arguments names.
#[derive(Clone, Copy)]
enum Naming {
    /// Passes it the arguments that follow.
    Calls(Sought),
    Sets,
    Connects,
    Mentions(Sought),
}

/// The methods of `Object` and `Node` that take a member's name, and which argument that is.
fn naming(method: &str) -> Option<(usize, Naming)> {
    Some(match method {
        "call" | "call_deferred" | "call_thread_safe" | "call_deferred_thread_group" | "rpc" => {
            (0, Naming::Calls(Sought::Method))
        }
        "rpc_id" => (1, Naming::Calls(Sought::Method)),
        "emit_signal" => (0, Naming::Calls(Sought::Signal)),
        "callv" | "rpc_config" => (0, Naming::Mentions(Sought::Method)),
        "disconnect" | "is_connected" => (0, Naming::Mentions(Sought::Signal)),
        "connect" => (0, Naming::Connects),
        "set"
        | "set_deferred"
        | "set_thread_safe"
        | "set_deferred_thread_group"
        | "set_indexed" => (0, Naming::Sets),
        "get_indexed" => (0, Naming::Mentions(Sought::Property)),
        _ => return None,
    })
}

impl Uses<'_, '_, '_, '_> {
    pub(super) fn access(&mut self, id: Id, access: &Access, place: usize) -> Outcome {
        let step = &self.steps.list[id];
        let receiver = access.receiver.map_or(Value::Unknown, |it| self.value(it, place));
        let name = access.name.as_str();
        // Most calls that the compiler has checked have nothing more to tell.
        if access.class.is_some() && !is_of_interest(name) {
            return Ok(Value::of_type(step.ty));
        }
        let args = Vec::from_iter(access.args.iter().map(|&arg| self.value(arg, place)));
        if matches!(receiver, Value::Outside) {
            return Ok(receiver);
        }
        if [&receiver].into_iter().chain(&args).any(|it| matches!(it, Value::Unplaced)) {
            return Ok(Value::Unplaced);
        }
        let is_tested = access.receiver.is_some_and(|it| self.steps.tests(it));
        let mut result = Value::of_type(step.ty);
        if access.class.is_none() {
            let span = self.source.name_in(step.span, &access.written);
            let sought = if access.way == Way::Set { Sought::Property } else { Sought::Any };
            match self.member_of(&receiver, access.written, sought, span) {
                Err(_) if is_tested => return Ok(result),
                // Such a test may let any node through, so only a name that none has is wrong.
                Err(_)
                    if access.receiver.is_some_and(|it| self.steps.vets(it))
                        && self.member_of(&any_node(), access.written, sought, span).is_ok() =>
                {
                    return Ok(result);
                }
                Ok(Some(member)) => {
                    let value = self.use_member(id, access, &receiver, &member, place)?;
                    result = self.given_as(value, id, place)?;
                    // A script's own method of such a name does something else.
                    if member.place.is_some()
                        || !matches!(access.way, Way::Call | Way::GetOrCall | Way::Set)
                    {
                        return Ok(result);
                    }
                }
                other => drop(other?),
            }
        }
        let special = match (name, &receiver) {
            ("get_node", _) if let Some(fault) = self.too_early(id, &receiver, place) => {
                return Err(fault);
            }
            ("get_node" | "get_node_or_null" | "get_parent", _) => {
                self.navigate(access, &receiver, place)?
            }
            ("instantiate", Value::Scene(path)) => {
                self.classes.survey.root_of(path).map_or(Value::Unknown, |root| self.of_node(&root))
            }
            ("load", _) if access.class.is_some_and(|class| class == "ResourceLoader") => self
                .steps
                .literal(access.args[0])
                .and_then(|it| self.resource(&it))
                .unwrap_or(Value::Unknown),
            ("instantiate" | "find_child", _) => Value::Unknown,
            ("tween_property", _) if let [_, path, value, ..] = access.args[..] => {
                return self.property_path(&args[0], path, Some(value), place).map(|()| result);
            }
            ("call_group" | "call_group_flags" | "set_group" | "set_group_flags", _) => {
                let sought =
                    if name.starts_with("set") { Sought::Property } else { Sought::Method };
                let at = access.args.get(1 + usize::from(name.ends_with("flags")));
                return at
                    .map_or(Ok(None), |&at| self.member_named(&any_node(), at, sought))
                    .map(|_| result);
            }
            (_, Value::Own | Value::Object(_)) if let Some((index, naming)) = naming(name) => {
                let Some((&named, rest)) =
                    access.args.get(index..).and_then(<[Id]>::split_first).filter(|_| !is_tested)
                else {
                    return Ok(result);
                };
                return self
                    .use_by_name(id, &receiver, (named, naming), rest, place)
                    .map(|()| result);
            }
            _ => {
                return self
                    .animation(access, &receiver, place)
                    .map(|unplaced| unplaced.unwrap_or(result));
            }
        };
        if access.class.is_some() { Ok(special) } else { self.given_as(special, id, place) }
    }

    /// The member of a value, if that can be known.
    pub(super) fn member_of(
        &mut self,
        owner: &Value,
        written: Name,
        sought: Sought,
        span: Span,
    ) -> Result<Option<MemberOutline>, Fault> {
        let name = written.replace('-', "_");
        let builtin = |uses: &Self, ty| MemberOutline::native(uses.classes.api.builtin(ty), &name);
        let found = match owner {
            // A path reaches the keys of a dictionary.
            Value::Plain(VariantType::Dictionary) => return Ok(None),
            Value::Plain(ty) => builtin(self, *ty),
            Value::Member(owner) => match owner.kind {
                SymbolKind::Type if owner.params.iter().any(|(member, _)| *member == name) => {
                    Some(MemberOutline::new(&name, SymbolKind::Constant, EngineType::INT))
                }
                SymbolKind::Type => builtin(self, VariantType::Dictionary),
                SymbolKind::Signal => builtin(self, VariantType::Signal),
                _ => builtin(self, VariantType::Callable),
            },
            Value::Class(path) => {
                let sought = if name == "new" { "_init" } else { &name };
                let of_class =
                    Subject { native: "GDScript".into(), script: None, is_exact: true, node: None };
                let native = self
                    .classes
                    .native_of(*path)
                    .and_then(|native| self.classes.api.class(&native));
                match self.classes.script_member(Some(*path), sought, Sought::Any) {
                    Lookup::Found(member) if name == "new" => {
                        Some(MemberOutline { name: "new".into(), ..member })
                    }
                    Lookup::Found(member) => Some(member),
                    Lookup::Absent if name == "new" => {
                        Some(MemberOutline::new("new", SymbolKind::Method, EngineType::Variant))
                    }
                    Lookup::Absent
                        if native.is_some_and(|it| {
                            it.constant(&name).is_none()
                                && it.enumeration(&name).is_none()
                                && it.method(&name).is_none()
                        }) =>
                    {
                        match self.classes.member(&of_class, &name, Sought::Any) {
                            Lookup::Found(_) => return Ok(None),
                            _ => None,
                        }
                    }
                    _ => return Ok(None),
                }
            }
            _ => match self
                .subject(owner)
                .map(|subject| self.classes.member(&subject, &name, sought))
            {
                Some(Lookup::Found(member)) => Some(member),
                Some(Lookup::Absent) => None,
                Some(Lookup::Unsure) | None => return Ok(None),
            },
        };
        match found {
            None if !self.steps.guards(&name) => {
                Err(Fault::Member { owner: owner.clone(), written, sought, span })
            }
            found => Ok(found),
        }
    }

    /// The member that a step names, if it is a literal.
    fn member_named(
        &mut self,
        owner: &Value,
        name: Id,
        sought: Sought,
    ) -> Result<Option<MemberOutline>, Fault> {
        let mut last = None;
        for (name, span) in
            self.steps.literals(name).into_iter().filter(|(name, _)| !name.contains('/'))
        {
            last = self.member_of(owner, Name::from(&script_name(&name)), sought, span)?;
        }
        Ok(last.filter(|_| self.steps.literal(name).is_some()))
    }

    fn use_member(
        &mut self,
        id: Id,
        access: &Access,
        owner: &Value,
        member: &MemberOutline,
        place: usize,
    ) -> Outcome {
        let span = self.steps.list[id].span;
        Ok(match (access.way, member.kind, owner) {
            (Way::Set, ..) => {
                self.assignment(member, access.args[0], place)?;
                Value::Unknown
            }
            (Way::Call | Way::GetOrCall, SymbolKind::Method, _) => {
                self.arguments(member, &access.args, span, place)?;
                match (owner, member.name.as_str()) {
                    (Value::Class(path), "new") => return Ok(self.instance_of(*path)),
                    (Value::Class(_), _) if !member.is_static => {
                        let message = format!(
                            "`{}` belongs to each `{}`, not to the class",
                            access.written,
                            self.title(owner)
                        );
                        return Err(worded(
                            MISSING_MEMBER,
                            span,
                            message,
                            "call it on an object, or make it static",
                        ));
                    }
                    (Value::Member(signal), "connect") => {
                        self.connection(signal, access.args[0], place)?
                    }
                    (Value::Member(called), "emit" | "call" | "call_deferred")
                        if called.kind != SymbolKind::Type =>
                    {
                        self.arguments(called, &access.args, span, place)?
                    }
                    _ => {}
                }
                Value::of_type(member.ty)
            }
            (Way::Call, ..) => Value::Unknown,
            // A path calls a method of a value type.
            (_, SymbolKind::Method, Value::Plain(_) | Value::Member(_))
            | (_, SymbolKind::Class, _) => Value::Unknown,
            (_, SymbolKind::Method | SymbolKind::Signal | SymbolKind::Type, _) => {
                Value::Member(Rc::new(member.clone()))
            }
            _ => Value::of_type(member.ty),
        })
    }

    fn arguments(
        &mut self,
        called: &MemberOutline,
        args: &[Id],
        span: Span,
        place: usize,
    ) -> Result<(), Fault> {
        let (name, help) = (script_name(&called.name), || {
            format!("its parameters are `[{}]`", parameter_texts(called).join(" "))
        });
        if !takes(called, args.len()) {
            let message =
                format!("`{name}` takes {}, but is given {}", count_taken(called), args.len());
            return Err(worded(WRONG_ARGUMENTS, span, message, help()));
        }
        for (&arg, &(param, ty)) in args.iter().zip(&called.params) {
            let value = self.value(arg, place);
            if !self.fits(&value, ty) && !self.steps.tests(arg) {
                let (param, wanted, found) =
                    (script_name(&param), type_text(ty), self.title(&value));
                let message =
                    format!("`{name}` takes a `{wanted}` as `{param}`, but this {}", being(&found));
                return Err(worded(WRONG_ARGUMENTS, self.steps.list[arg].span, message, help()));
            }
        }
        Ok(())
    }

    fn assignment(
        &mut self,
        property: &MemberOutline,
        given: Id,
        place: usize,
    ) -> Result<(), Fault> {
        let value = self.value(given, place);
        if self.fits(&value, property.ty) || self.steps.tests(given) {
            return Ok(());
        }
        let (name, wanted, found) =
            (script_name(&property.name), type_text(property.ty), self.title(&value));
        let help = match property.ty.variant_type() {
            VariantType::String => "make it text with `(str ...)`".into(),
            _ => format!("give it a `{wanted}`"),
        };
        let message = format!("`{name}` is a `{wanted}`, but this {}", being(&found));
        Err(worded(WRONG_VALUE, self.steps.list[given].span, message, help))
    }

    fn connection(
        &mut self,
        signal: &MemberOutline,
        handler: Id,
        place: usize,
    ) -> Result<(), Fault> {
        if self.steps.is_statement(handler) {
            let message = "this is called at once, and gives nothing to connect".into();
            let help = "give the method's name without brackets, or wrap the call in `(fn [] ...)`";
            return Err(worded(WRONG_HANDLER, self.steps.list[handler].span, message, help));
        }
        let Value::Member(method) = self.value(handler, place) else { return Ok(()) };
        let is_method = method.kind == SymbolKind::Method;
        match is_method.then(|| self.classes.handler_fault(signal, &method, (0, 0))).flatten() {
            Some((message, help)) => {
                Err(worded(WRONG_HANDLER, self.steps.list[handler].span, message, help))
            }
            None => Ok(()),
        }
    }

    fn use_by_name(
        &mut self,
        id: Id,
        owner: &Value,
        (named, naming): (Id, Naming),
        rest: &[Id],
        place: usize,
    ) -> Result<(), Fault> {
        let sought = match naming {
            Naming::Sets | Naming::Mentions(Sought::Property) => {
                return self.property_path(owner, named, rest.first().copied(), place);
            }
            Naming::Connects => Sought::Signal,
            Naming::Calls(sought) | Naming::Mentions(sought) => sought,
        };
        match (self.member_named(owner, named, sought)?, naming, rest) {
            (Some(member), Naming::Calls(_), _) => {
                self.arguments(&member, rest, self.steps.list[id].span, place)
            }
            // The flags of a connection may add an argument.
            (Some(signal), Naming::Connects, [handler, flags @ ..])
                if flags.iter().all(|&it| {
                    matches!(self.steps.list[it].kind, super::steps::Kind::Number(..16))
                }) =>
            {
                self.connection(&signal, *handler, place)
            }
            _ => Ok(()),
        }
    }

    /// A path such as `modulate:a`, and the value that is given to it.
    fn property_path(
        &mut self,
        owner: &Value,
        path: Id,
        given: Option<Id>,
        place: usize,
    ) -> Result<(), Fault> {
        'paths: for (path, span) in self.steps.literals(path) {
            let (mut owner, mut last) = (owner.clone(), None);
            for part in path.split(':').filter(|part| !part.is_empty()) {
                let name = Name::from(&script_name(part));
                let found = if part.contains('/') {
                    None
                } else {
                    self.member_of(&owner, name, Sought::Property, span)?
                };
                let Some(member) = found else { continue 'paths };
                (owner, last) = (Value::of_type(member.ty), Some(member));
            }
            last.zip(given)
                .map_or(Ok(()), |(property, given)| self.assignment(&property, given, place))?;
        }
        Ok(())
    }

    /// `(Callable object "name")` and `(Signal object "name")`, and a method or a signal as a value.
    pub(super) fn named(&mut self, id: Id, object: Id, name: Id, place: usize) -> Outcome {
        let (owner, ty) = (self.value(object, place), self.steps.list[id].ty);
        let sought =
            if ty.variant_type() == VariantType::Signal { Sought::Signal } else { Sought::Method };
        Ok(match owner {
            Value::Unplaced | Value::Outside => owner,
            _ if self.steps.tests(object) => Value::of_type(ty),
            _ => self
                .member_named(&owner, name, sought)?
                .map_or(Value::of_type(ty), |it| Value::Member(it.into())),
        })
    }

    /// Every member of a value, as an editor shows it.
    pub(super) fn symbols(&mut self, value: &Value) -> Vec<Symbol> {
        let builtin = match value {
            Value::Plain(ty) => *ty,
            Value::Member(member) if member.kind == SymbolKind::Type => {
                let constant =
                    |&(name, _): &(Name, _)| Symbol::new(name, SymbolKind::Constant, "int".into());
                return member.params.iter().map(constant).collect();
            }
            Value::Member(member) if member.kind == SymbolKind::Signal => VariantType::Signal,
            Value::Member(_) => VariantType::Callable,
            Value::Class(path) => {
                let (levels, _) = self.classes.lineage(Some(*path));
                let members = levels.iter().flat_map(|(_, outline)| &outline.members);
                return members.filter(|member| member.is_static).map(symbol_of).collect();
            }
            _ => {
                return self.subject(value).map(|it| self.classes.symbols(&it)).unwrap_or_default();
            }
        };
        engine_symbols(self.classes.api.builtin(builtin))
    }

    pub(super) fn missing_member(
        &mut self,
        owner: &Value,
        written: Name,
        sought: Sought,
        span: Span,
    ) -> Option<Diagnostic> {
        let (subject, title, noun) = (self.subject(owner), self.title(owner), sought.noun());
        let message = match (owner, &subject) {
            (Value::Own, _) => format!("this script has no {noun} `{written}`"),
            (_, Some(Subject { node: Some(node), .. })) if node.name() != title => {
                format!(
                    "`{}` in `{}` {}, which has no {noun} `{written}`",
                    node.name(),
                    node.scene_path(),
                    being(&title)
                )
            }
            (_, Some(Subject { node: Some(node), .. })) => {
                format!("`{title}` in `{}` has no {noun} `{written}`", node.scene_path())
            }
            (_, Some(Subject { is_exact: false, script: None, .. })) => {
                format!(
                    "`{title}` has no {noun} `{written}`, and nor has any class or script that extends it"
                )
            }
            _ => format!("`{title}` has no {noun} `{written}`"),
        };
        let warning = Diagnostic::warning(
            if sought == Sought::Signal { MISSING_SIGNAL } else { MISSING_MEMBER },
            span,
            message,
        );
        let class = subject.as_ref().and_then(|subject| self.classes.engine_class(subject));
        if let Some(newer) = class
            .and_then(|class| self.classes.api.newer_member(class.name, &written.replace('-', "_")))
        {
            return Some(warning.with_help(newer));
        }
        if sought == Sought::Property && written.contains('.') {
            let path = written.replace('.', ":").replace('-', "_");
            return Some(warning.with_help(format!(
                "the parts of a property's path are joined by colons: `{path}`"
            )));
        }
        let symbols =
            Vec::from_iter(self.symbols(owner).into_iter().filter(|it| sought.admits(it.kind)));
        let declared =
            symbols.iter().filter(|it| it.help_class.is_none() && !it.name.starts_with('_'));
        let declared = Vec::from_iter(declared.map(|it| it.name));
        let help = match subject {
            _ if !declared.is_empty() => format!("it declares {}", listing(declared)),
            Some(Subject { script: None, node: Some(_), .. }) => {
                "correct the name, or give the node a script that has it".into()
            }
            Some(_) => "correct the name, or declare it in a script".into(),
            None => "correct the name".into(),
        };
        Some(advising(warning, &script_name(&written), symbols.iter().map(|it| it.name), help))
    }
}

fn any_node() -> Value {
    Value::of_type(EngineType::object("Node"))
}

/// Whether a method of the engine's takes a name, or gives something that a scene knows more of.
fn is_of_interest(method: &str) -> bool {
    naming(method).is_some()
        || super::strings::ANIMATION_METHODS.contains(&method)
        || matches!(
            method,
            "get_node"
                | "get_node_or_null"
                | "get_parent"
                | "find_child"
                | "instantiate"
                | "load"
                | "tween_property"
                | "call_group"
                | "call_group_flags"
                | "set_group"
                | "set_group_flags"
        )
}
