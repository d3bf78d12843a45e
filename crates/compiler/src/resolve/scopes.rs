//! The definitions that a module can see, in one namespace at a time: its own, those that it reaches
//! by a qualified name, those of the macros being expanded, and the library's.

use turmeric_syntax::{Diagnostic, Form, FormKind, Name, Span};

use crate::checker::{Checker, Res};
use crate::world::{DefId, DefKind, ModuleId, Namespace};

/// No name that the reader gives holds this.
const PRIVATE_MARK: char = ':';

/// Nor this. It marks what a platform puts in a module's scope for the forms that it writes itself.
pub const HIDDEN_MARK: char = ' ';

impl DefKind {
    pub fn namespace(self) -> Namespace {
        match self {
            Self::Method => Namespace::Method,
            Self::Macro => Namespace::Macro,
            Self::Data | Self::Alias | Self::Enum | Self::Associated(_) => Namespace::Type,
            Self::Class | Self::Instance => Namespace::Class,
            Self::Effect => Namespace::Effect,
            _ => Namespace::Value,
        }
    }
}

impl Checker<'_> {
    /// The script's own meaning of a name, or failing that the library's.
    pub fn lookup(&self, namespace: Namespace, name: Name) -> Option<DefId> {
        self.lookup_own(namespace, name).or_else(|| self.lookup_library(namespace, name))
    }

    /// What the current module defines, imports or reaches through a qualified name.
    pub fn lookup_own(&self, namespace: Namespace, name: Name) -> Option<DefId> {
        let homes = self.body.macro_homes.iter().rev().copied();
        let mut modules = std::iter::once(self.body.module).chain(homes);
        modules.find_map(|module| self.lookup_from(module, namespace, name))
    }

    /// The same for any module, outside the expansion of a macro.
    pub fn lookup_from(&self, module: ModuleId, namespace: Namespace, name: Name) -> Option<DefId> {
        if module == ModuleId::LIBRARY {
            return None;
        }
        self.world.find(module, namespace, name).or_else(|| {
            let (target, rest) = self.split_qualified(module, name)?;
            match target == module {
                true => self.world.find(module, namespace, rest),
                false => self.exported(target, namespace, rest),
            }
        })
    }

    /// The library's definition, written bare or as `std/name`.
    pub fn lookup_library(&self, namespace: Namespace, name: Name) -> Option<DefId> {
        let name = match name.strip_prefix("std/") {
            Some(rest) if let Some(private) = rest.strip_prefix(PRIVATE_MARK) => {
                return self.world.find(ModuleId::LIBRARY, namespace, private.into());
            }
            Some(rest) => rest.into(),
            None => name,
        };
        let inside = self.body.module == ModuleId::LIBRARY;
        self.world
            .find(ModuleId::LIBRARY, namespace, name)
            .filter(|&def| inside || !self.world[def].private)
    }

    /// A library macro's text, with the private names that it writes as `std/name` spelled so that
    /// they can be reached from the script where it expands.
    pub(crate) fn unlock_private_names(&self, form: &Form) -> Form {
        let scope = &self.world[ModuleId::LIBRARY].scope;
        let is_private =
            |name: &str| scope.get_any(name.into()).is_some_and(|def| self.world[def].private);
        let children = || form.children().iter().map(|child| self.unlock_private_names(child));
        match &form.kind {
            FormKind::Symbol(name) => {
                match name.strip_prefix("std/").filter(|rest| is_private(rest)) {
                    Some(rest) => Form::symbol(format!("std/{PRIVATE_MARK}{rest}"), form.span),
                    None => form.clone(),
                }
            }
            FormKind::List(_) => Form::list(children(), form.span),
            FormKind::Vector(_) => Form::vector(children(), form.span),
            _ => form.clone(),
        }
    }

    /// A definition of the library's that the language itself relies on.
    pub fn library_def(&self, namespace: Namespace, name: &str, span: Span) -> Res<DefId> {
        let found = self.world.find(ModuleId::LIBRARY, namespace, name.into());
        found.ok_or_else(|| {
            Diagnostic::error(span, format!("this needs `{name}`, which the library lacks"))
        })
    }

    /// The type or the function that a running macro means by a name.
    pub(crate) fn definition_for_macro(&self, name: Name) -> Option<DefId> {
        let namespaces = [Namespace::Type, Namespace::Value];
        (namespaces.iter().find_map(|&namespace| self.lookup_own(namespace, name)))
            .or_else(|| namespaces.iter().find_map(|&it| self.lookup_library(it, name)))
            // The library's functions are interpreted too, and call its private ones by bare names.
            .or_else(|| self.world.find(ModuleId::LIBRARY, Namespace::Value, name))
    }

    /// The module that the start of `a/b/name` means in `from`, and the rest of the name.
    pub(crate) fn split_qualified(&self, from: ModuleId, name: Name) -> Option<(ModuleId, Name)> {
        let aliases = &self.world[from].aliases;
        if aliases.is_empty() {
            return None;
        }
        // Names are short, and nearly all have no slash.
        (0..name.len()).rev().filter(|&at| name.as_bytes()[at] == b'/').find_map(|at| {
            let module = aliases.get(&Name::from_existing(&name[..at])?)?;
            Some((*module, name[at + 1..].into()))
        })
    }

    /// A name of another module, if that lets others see it. A type brings its constructors.
    pub fn exported(&self, id: ModuleId, namespace: Namespace, name: Name) -> Option<DefId> {
        let module = &self.world[id];
        let def = self.world.find(id, namespace, name)?;
        let Some(exports) = &module.exports else {
            return (!self.world.peek(def).private).then_some(def);
        };
        let parent = self.world.peek(def).parent.map(|parent| self.world.peek(parent).name);
        std::iter::once(name).chain(parent).any(|name| exports.contains_key(&name)).then_some(def)
    }

    /// Every name that the current module could write.
    pub(crate) fn visible(&self, namespace: Namespace) -> Vec<(Name, DefId)> {
        let names_of = |module: ModuleId| {
            let scope = &self.world[module].scope[namespace];
            self.spend(scope.len());
            scope.iter().map(|(name, def)| (*name, *def))
        };
        let own = self.body.module;
        let mut names: Vec<_> = names_of(own).collect();
        names.extend(names_of(ModuleId::LIBRARY).filter(|(name, def)| {
            !self.world[*def].private && self.world[own].scope.get(namespace, *name).is_none()
        }));
        for (alias, &module) in &self.world[own].aliases {
            if module != own && module != ModuleId::LIBRARY {
                let public =
                    |(name, _): &(Name, _)| self.exported(module, namespace, *name).is_some();
                let qualify = |(name, def)| (Name::from(&format!("{alias}/{name}")), def);
                names.extend(names_of(module).filter(public).map(qualify));
            }
        }
        names.retain(|(name, _)| !name.contains(HIDDEN_MARK));
        names.sort_by_key(|(name, _)| name.as_str());
        names
    }

    /// The definition of a class or an effect, or the fault of naming none.
    pub(crate) fn require(&mut self, namespace: Namespace, name: Name, span: Span) -> Res<DefId> {
        let Some(def) = self.lookup(namespace, name) else {
            let noun = if namespace == Namespace::Class { "class" } else { "effect" };
            let names = self.suggestions(namespace).into_iter().map(|(name, _)| name.as_str());
            return Err(Diagnostic::error(span, format!("unknown {noun} `{name}`"))
                .with_help(format!("declare it with `def{noun}`"))
                .suggesting(&name, names));
        };
        self.note_def(span, def);
        Ok(def)
    }
}
