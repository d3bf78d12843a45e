//! The engine's and scripts' members as an editor shows them, and as "did you mean" offers them.

use easy_ext::ext;
use turmeric_compiler::checker::Checker;
use turmeric_compiler::{Symbol, SymbolKind};
use turmeric_engine_api::{Constant, EngineType, ObjectType, VariantType, api};
use turmeric_ir::Ty;
use turmeric_syntax::{Diagnostic, Name, Span};

use super::host::{godot_name, script_name};
use super::members::{Access, Native, native_member};
use super::names::builtin_named;
use super::script::Member;
use crate::prelude::*;

/// An engine type as a script writes it.
pub fn type_text(ty: EngineType) -> String {
    if ty == EngineType::STRING { "cstr".into() } else { ty.to_string() }
}

fn constant_text(value: &Constant) -> String {
    match value {
        Constant::Nil => "nil".into(),
        Constant::Bool(value) => value.to_string(),
        Constant::Int(value) => value.to_string(),
        Constant::Float(value) => format!("{value:?}"),
        Constant::Text(_, text) => format!("{text:?}"),
        Constant::Flat(flat, numbers) => format!(
            "({} {})",
            flat.name(),
            numbers.iter().map(f64::to_string).collect::<Vec<_>>().join(" ")
        ),
        Constant::Collection(ty, _) => format!("({})", ty.variant_type().name()),
        Constant::Resource(path) => format!("(preload {:?})", path.as_str()),
        Constant::Empty(builtin) => format!("({})", builtin.name()),
    }
}

/// Each parameter as a script would write it.
pub(crate) fn parameter_texts(params: &[api::Param]) -> Vec<String> {
    let text = |param: &api::Param| {
        let plain = format!("{} : {}", script_name(param.name), type_text(param.ty));
        param
            .default
            .as_ref()
            .map_or(plain.clone(), |default| format!("({plain} {})", constant_text(default)))
    };
    params.iter().map(text).collect()
}

pub(crate) fn native_symbol(name: &str, member: Native, owner: &'static api::Class) -> Symbol {
    let (kind, parameters, detail) = match member {
        Native::Method(method) => {
            let mut parameters = parameter_texts(&method.params);
            parameters.extend(method.is_vararg.then(|| "& rest : Variant".into()));
            let detail = format!("[{}] : {}", parameters.join(" "), type_text(method.result));
            (SymbolKind::Method, parameters, detail)
        }
        Native::Property(property) => {
            let getter = property.getter.and_then(|getter| owner.method(getter));
            (
                SymbolKind::Field,
                vec![],
                type_text(getter.map_or(property.ty, |getter| getter.result)),
            )
        }
        Native::Signal(params) => (
            SymbolKind::Signal,
            parameter_texts(params),
            format!("[{}]", parameter_texts(params).join(" ")),
        ),
        Native::Constant(value) => (SymbolKind::Constant, vec![], constant_text(value)),
    };
    Symbol {
        parameters,
        help_class: Some(owner.name.into()),
        ..Symbol::new(script_name(name).as_str().into(), kind, detail)
    }
}

/// The members of a class and its ancestors that `wanted` takes.
pub(crate) fn native_symbols(
    class: &'static api::Class,
    wanted: impl Fn(Native) -> bool,
) -> Vec<Symbol> {
    let mut symbols = vec![];
    for owner in class.lineage() {
        let members = owner.members();
        let all = (members
            .properties
            .iter()
            .map(|(name, property)| (name, Native::Property(property))))
        .chain(
            members
                .methods
                .iter()
                .filter(|(_, method)| !method.is_virtual)
                .map(|(name, method)| (name, Native::Method(method))),
        )
        .chain(members.signals.iter().map(|(name, params)| (name, Native::Signal(params))))
        .chain(members.constants.iter().map(|(name, value)| (name, Native::Constant(value))));
        symbols.extend(
            all.filter(|(_, member)| wanted(*member))
                .map(|(name, member)| native_symbol(name, member, owner)),
        );
    }
    symbols
}

#[ext(SymbolsExt)]
pub(crate) impl Checker<'_> {
    fn member_symbol(&mut self, member: &Member) -> Symbol {
        let (name, span, kind, parameters, detail) = match member {
            Member::Method(_, def) | Member::Static(_, def) => return self.describe(*def),
            Member::Field(field) => (
                field.written().0,
                field.written().1,
                SymbolKind::Field,
                vec![],
                self.show(field.ty),
            ),
            Member::Signal(signal) => {
                let parameters: Vec<String> = signal
                    .params
                    .iter()
                    .map(|&(name, ty)| format!("{name} : {}", self.show(ty)))
                    .collect();
                let detail = format!("[{}]", parameters.join(" "));
                (signal.written, signal.span, SymbolKind::Signal, parameters, detail)
            }
        };
        Symbol {
            parameters,
            definition: Some(span),
            extent: Some(span),
            ..Symbol::new(name, kind, detail)
        }
    }

    fn note_script_member(&mut self, span: Span, member: &Member) {
        match member {
            Member::Method(_, def) | Member::Static(_, def) => self.note_def(span, *def),
            _ => self.note_symbol(span, |ck| ck.member_symbol(member)),
        }
    }

    /// Records the name of a class, or with none of a builtin type.
    fn note_class(&mut self, span: Span, name: Name, class: Option<ObjectType>) {
        self.note_symbol(span, |ck| {
            let script = class
                .and_then(|class| class.script)
                .and_then(|script| ck.class_of_script(script, span).ok());
            let symbol = Symbol::new(
                name,
                SymbolKind::Type,
                class.map_or(name, |class| class.class).to_string(),
            );
            match script
                .map(|script| script.named_at().unwrap_or_else(|| ck.start_of(script.module)))
            {
                Some(at) => Symbol { definition: Some(at), extent: Some(at), ..symbol },
                None => {
                    Symbol { help_class: Some(class.map_or(name, |class| class.name())), ..symbol }
                }
            }
        });
    }

    fn object_symbols(&mut self, object: ObjectType) -> Vec<Symbol> {
        let class =
            object.script.and_then(|script| self.class_of_script(script, Span::default()).ok());
        let members = class.map(|class| self.class_members(&class)).unwrap_or_default();
        let mut symbols: Vec<Symbol> =
            members.iter().map(|member| self.member_symbol(member)).collect();
        symbols.extend(native_symbols(self.native_class(object.class), |_| true));
        symbols.extend(self.foreign_symbols(object.class));
        symbols
    }

    /// The members of a native class, if it is one that the API description lacks.
    fn foreign_members(&mut self, class: Name) -> Vec<String> {
        match self.api().class(&class) {
            Some(_) => vec![],
            None => self.project().members(&class),
        }
    }

    /// Those of them that no class of the description has.
    fn foreign_symbols(&mut self, class: Name) -> Vec<Symbol> {
        let (known, members) = (self.native_class(class), self.foreign_members(class));
        let symbol = |name: &String| {
            Symbol::new(script_name(name).as_str().into(), SymbolKind::Method, String::new())
        };
        members.iter().filter(|name| native_member(known, name).is_none()).map(symbol).collect()
    }

    /// The members of `self`, and the project's classes and autoloads.
    fn names_in_scope(&mut self) -> Vec<Symbol> {
        let own = self.own_class().map(|own| own.object);
        let mut symbols = self.object_symbols(own.unwrap_or(ObjectType::native("Node")));
        let project = self.project().names().into_iter();
        symbols.extend(
            project.map(|name| Symbol::new(name.as_str().into(), SymbolKind::Type, String::new())),
        );
        symbols
    }

    /// The fault of naming a member that `owner` lacks, with the nearest of those that it has.
    /// `native` is the engine's class or type beneath it.
    fn none_of(
        &mut self,
        (owner, native): (&str, &str),
        written: Name,
        head: Span,
        members: Vec<Symbol>,
    ) -> Diagnostic {
        let fault = Diagnostic::error(head, format!("`{owner}` has no member `{written}`"));
        let fault = fault
            .suggesting(&script_name(&written), members.iter().map(|symbol| symbol.name.as_str()));
        self.note_members(written, head, |_| members);
        match self.api().newer_member(native, &godot_name(&written)) {
            Some(newer) => fault.with_help(newer),
            None => fault,
        }
    }

    fn no_member(&mut self, ty: Ty, access: &Access) -> Diagnostic {
        let object = self.as_object(ty);
        let members = match object {
            _ if !self.may_suggest() => vec![],
            Some(object) => self.object_symbols(object),
            None => {
                native_symbols(self.api().builtin(self.crossing_type(ty).variant_type()), |_| true)
            }
        };
        let shown = self.show(ty);
        let native = match object {
            Some(object) => self.native_class(object.class).name,
            None => self.crossing_type(ty).variant_type().name(),
        };
        let fault = self.none_of((&shown, native), access.written, access.head, members);
        match fault.help {
            None if object.is_some() => fault.with_help("if it is of a narrower class, write `(cast value Class)`; to look the member up at run time, `(:: value Variant)`"),
            None if self.lookup(turmeric_compiler::world::Namespace::Value, access.written).is_some() => {
                fault.with_help(format!("to call the function, write `({} ...)`", access.written))
            }
            _ => fault,
        }
    }

    /// Candidates for "did you mean".
    fn engine_type_names(&mut self) -> Vec<String> {
        if !self.in_script() {
            return vec![];
        }
        let builtins = VariantType::ALL
            .iter()
            .map(|builtin| builtin.name())
            .filter(|name| builtin_named(name).is_some());
        let engine =
            self.api().classes().map(|class| class.name).chain(builtins).chain(["Variant"]);
        engine.map(String::from).chain(self.project().names()).collect()
    }

    fn engine_names(&mut self) -> Vec<String> {
        if !self.in_script() {
            return vec![];
        }
        // A member's symbol needs its type, and that may be the very one that is being worked out.
        let class = self.own_class();
        let levels = class.iter().flat_map(|class| class.lineage());
        let members: Vec<Name> = levels.flat_map(|level| level.member_names(self)).collect();
        let native =
            ObjectType::native(class.as_ref().map_or("Node", |it| it.object.class.as_str()));
        let symbols = self
            .object_symbols(native)
            .into_iter()
            .chain(native_symbols(self.api().globals(), |_| true));
        let own = ["self", "preload", "load", "PI", "TAU", "INF", "NAN"].map(String::from);
        symbols
            .map(|symbol| symbol.name.to_string())
            .chain(members.iter().map(Name::to_string))
            .chain(self.project().names())
            .chain(own)
            .chain(self.engine_type_names())
            .collect()
    }
}
