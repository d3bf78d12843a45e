//! What `#refine` says of a value, and which variables, fields and elements it says it of.
//!
//! A refinement is no part of a type, so generic code and inference never see one. It belongs to
//! the place where it is written, and `enforce` checks whatever goes there.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;
use turmeric_ir::{Expr, ExprKind, GlobalId, Intrinsic, LocalId, Ty, TyKind};
use turmeric_syntax::{Form, FormKind, Name, Span};

use super::body::is_path;
use super::members::FieldAt;
use crate::checker::Checker;
use crate::database::hash_form;
use crate::declare::globals::def_parts;
use crate::declare::signature::Param;
use crate::declare::type_syntax::{bare, function_parts, refinement_parts, type_name};
use crate::world::{DefId, DefKind, ModuleId};

#[derive(Clone, Default)]
pub struct Refinement {
    pub(super) predicates: Vec<Predicate>,
    /// One for each type argument, or for each of a function's parameters and then its result.
    pub parts: Vec<Option<Refinement>>,
    /// Each member of a union, if any of them is refined.
    pub(super) members: Vec<(Ty, Option<Refinement>)>,
}

/// A test, with what its names meant where it was written.
#[derive(Clone)]
pub(super) struct Predicate {
    pub variable: Form,
    pub test: Form,
    pub module: ModuleId,
    pub macro_homes: Vec<ModuleId>,
    pub locals: Vec<(Name, LocalId)>,
    /// What reads the other fields of the struct that it was found in.
    pub fields: Vec<(Name, Expr)>,
}

/// The refined variables that a body has bound or named.
#[derive(Default)]
pub struct Refined {
    pub(super) locals: FxHashMap<LocalId, Refinement>,
    globals: FxHashMap<GlobalId, Refinement>,
    /// The fields of scripts, by slot and by where they are named.
    pub(super) state: FxHashMap<(u32, Span), Refinement>,
    /// What binds each check of a whole container that is read from a field.
    pub(super) scans: Vec<LocalId>,
    /// The local functions whose own bodies are being checked.
    pub(super) open_functions: Vec<LocalId>,
    /// In a test, which reads fields as they are.
    pub is_testing: bool,
    /// In a field's initialiser, when later fields have no values yet.
    pub is_initialising: bool,
}

impl Refinement {
    /// Hashes one that a definition of `home` has.
    pub fn hash_in(&self, home: ModuleId, mut hasher: &mut dyn Hasher) {
        for Predicate { variable, test, module, macro_homes, .. } in &self.predicates {
            // Whoever copies a test points into its file, which only that file's readers keep.
            (module, macro_homes, (*module != home).then_some(test.span.file)).hash(&mut hasher);
            [variable, test].into_iter().for_each(|form| hash_form(form, hasher));
        }
        for part in self.parts.iter().chain(self.members.iter().map(|member| &member.1)) {
            part.is_some().hash(&mut hasher);
            part.iter().for_each(|part| part.hash_in(home, hasher));
        }
    }

    pub(crate) fn of_parts(parts: Vec<Option<Self>>) -> Option<Self> {
        parts.iter().any(Option::is_some).then(|| Self { parts, ..Self::default() })
    }

    pub fn part(&self, index: usize) -> Option<&Self> {
        self.parts.get(index)?.as_ref()
    }

    fn and(mut self, other: Self) -> Self {
        self.predicates.extend(other.predicates);
        self.members.extend(other.members);
        if self.parts.is_empty() {
            self.parts = other.parts;
        }
        self
    }

    /// The refinement of a field, away from the struct. A test that names a field which cannot be
    /// read from here is left out.
    fn beside(mut self, fields: &[(Name, Option<Expr>)]) -> Self {
        self.predicates.retain_mut(|predicate| {
            let named = fields.iter().filter(|(name, _)| predicate.mentions(*name));
            let named = named.map(|(name, read)| Some((*name, read.clone()?))).collect();
            Option::map(named, |named| predicate.fields = named).is_some()
        });
        let members = self.members.iter_mut().map(|(_, member)| member);
        for inner in self.parts.iter_mut().chain(members) {
            *inner = inner.take().map(|inner| inner.beside(fields));
        }
        self
    }

    pub(super) fn keep_predicates(&mut self, is_kept: &dyn Fn(&Predicate) -> bool) {
        self.predicates.retain(is_kept);
        let members = self.members.iter_mut().map(|(_, member)| member);
        for inner in self.parts.iter_mut().chain(members).flatten() {
            inner.keep_predicates(is_kept);
        }
    }

    /// Whether two were written in the same places.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        let tests = |of: &Self| Vec::from_iter(of.predicates.iter().map(|found| found.test.span));
        let same = |(a, b): (&Option<Self>, &Option<Self>)| match (a, b) {
            (Some(a), Some(b)) => a.is_same(b),
            _ => a.is_none() && b.is_none(),
        };
        tests(self) == tests(other)
            && self.parts.iter().zip(&other.parts).all(same)
            && self.members.iter().zip(&other.members).map(|(a, b)| (&a.1, &b.1)).all(same)
    }

    /// Every test, those of the parts included.
    pub fn tests(&self) -> Vec<&Form> {
        Vec::from_iter(self.all_predicates().into_iter().map(|predicate| &predicate.test))
    }

    fn all_predicates(&self) -> Vec<&Predicate> {
        let members = self.members.iter().map(|(_, member)| member);
        let inner = self.parts.iter().chain(members).flatten().flat_map(Self::all_predicates);
        self.predicates.iter().chain(inner).collect()
    }

    /// Whether a test has such a symbol in it, apart from its own variable.
    pub fn uses(&self, is_wanted: &dyn Fn(&str) -> bool) -> bool {
        self.all_predicates().into_iter().any(|predicate| predicate.uses(is_wanted))
    }

    /// Whether a test reads a name, as that of one field may read another.
    pub(super) fn mentions(&self, name: Name) -> bool {
        self.all_predicates().into_iter().any(|predicate| predicate.mentions(name))
    }
}

impl Predicate {
    fn mentions(&self, name: Name) -> bool {
        self.uses(&|symbol| symbol.split('.').next() == Some(name.as_str()))
    }

    fn uses(&self, is_wanted: &dyn Fn(&str) -> bool) -> bool {
        fn within(form: &Form, is_wanted: &dyn Fn(&str) -> bool) -> bool {
            form.as_symbol().is_some_and(|symbol| is_wanted(&symbol))
                || form.children().iter().any(|child| within(child, is_wanted))
        }
        within(&self.test, &|symbol| {
            !symbol.split('.').next().is_some_and(|first| self.variable.is_symbol(first))
                && is_wanted(symbol)
        })
    }
}

impl Checker<'_> {
    /// What a type as written refines, through aliases and inside its arguments.
    pub fn refinement(&mut self, form: &Form) -> Option<Refinement> {
        if self.body.module == ModuleId::LIBRARY {
            return None;
        }
        self.read_refinement(form, &mut vec![])
    }

    fn read_refinement(&mut self, form: &Form, aliases: &mut Vec<DefId>) -> Option<Refinement> {
        let form = bare(form);
        if let Some((variable, base, test)) = refinement_parts(form) {
            let scope = &self.body.scope;
            let predicate = Predicate {
                variable: variable.clone(),
                test: test.clone(),
                module: self.body.module,
                macro_homes: self.body.macro_homes.clone(),
                locals: scope.names().filter_map(|name| Some((name, scope.get(name)?))).collect(),
                fields: vec![],
            };
            let mut refinement = self.read_refinement(base, aliases).unwrap_or_default();
            refinement.predicates.push(predicate);
            return Some(refinement);
        }
        let parts: Vec<&Form> = match (&form.kind, form.children()) {
            (FormKind::Vector(_), items) => items.iter().collect(),
            (FormKind::List(_), items @ [_, bar, ..]) if bar.is_symbol("|") => {
                let members = items.iter().filter(|item| !item.is_symbol("|"));
                let members: Vec<_> =
                    members.map(|member| (member, self.read_refinement(member, aliases))).collect();
                members.iter().find(|(_, refinement)| refinement.is_some())?;
                let typed = |(member, refinement)| (self.type_of(member), refinement);
                let members = members.into_iter().map(typed).collect();
                return Some(Refinement { members, ..Refinement::default() });
            }
            (FormKind::List(_), [first, inner]) if first.is_symbol("&") => {
                return self.read_refinement(inner, aliases);
            }
            (FormKind::List(_), [inner, second, ..]) if second.is_symbol("&") => {
                return self.read_refinement(inner, aliases);
            }
            (FormKind::List(_), [only]) => return self.read_refinement(only, aliases),
            (FormKind::List(_), [head, args @ ..]) => {
                function_parts(head, args).unwrap_or_else(|| args.iter().collect())
            }
            _ => return self.alias_refinement(form, aliases),
        };
        let parts = parts.into_iter().map(|part| self.read_refinement(part, aliases));
        Refinement::of_parts(parts.collect())
    }

    fn alias_refinement(&mut self, form: &Form, aliases: &mut Vec<DefId>) -> Option<Refinement> {
        let def = self.type_definition(type_name(form)?, form.span)?;
        if self.world[def].kind != DefKind::Alias
            || aliases.contains(&def)
            || self.alias(def) == Ty::ERROR
            || self.step(self.world[def].span).is_err()
        {
            return None;
        }
        let target = self.world[def].form.children().last()?.clone();
        aliases.push(def);
        let refinement = self.looking_into(def, |ck| ck.read_refinement(&target, aliases));
        aliases.pop();
        refinement
    }

    /// The refinement of a top-level variable.
    pub(super) fn global_refinement(&mut self, def: DefId) -> Option<Refinement> {
        let form = self.world[def].form.clone();
        let annotation = def_parts(&form).ok()?.2?;
        self.looking_into(def, |ck| ck.refinement(annotation))
    }

    /// Notes that the body names a top-level variable, which is stored under this number.
    pub(crate) fn note_refined_global(&mut self, def: DefId, id: GlobalId) {
        let mut refinement = self.global_refinement(def);
        if self.world[def].kind == DefKind::Dynamic {
            refinement = Refinement::of_parts(vec![refinement]);
        }
        self.body.refined.globals.extend(refinement.map(|found| (id, found)));
    }

    /// The fields of a variant that a script declared, if any of them is refined.
    pub fn refined_fields(&mut self, ty: Ty, variant: u32) -> Option<Vec<Param>> {
        let ty = self.shallow(ty);
        let constructor = *self.data_of(ty)?.1.constructors.get(variant as usize)?;
        let fields = &self.signature(constructor)?.params;
        fields.iter().any(|field| field.refinement.is_some()).then(|| fields.clone())
    }

    /// What the refinements of a type's arguments say of a field's type, as its definition has it.
    pub(super) fn field_refinement(&self, field: Ty, whole: &Refinement) -> Option<Refinement> {
        match self.types.kind(field) {
            TyKind::Param(index, _) => whole.part(*index as usize).cloned(),
            kind => {
                let parts = kind.children().map(|part| self.field_refinement(part, whole));
                Refinement::of_parts(parts.collect())
            }
        }
    }

    /// The refinement of a field that a pattern has taken from a value.
    pub(super) fn matched_refinement(
        &mut self,
        ty: Ty,
        (variant, index): (u32, usize),
        whole: Option<&Refinement>,
    ) -> Option<Refinement> {
        let own = self.refined_fields(ty, variant).and_then(|fields| {
            let own = Refinement::clone(fields.get(index)?.refinement.as_ref()?);
            Some(own.beside(&Vec::from_iter(fields.iter().map(|field| (field.name, None)))))
        });
        let variants = self.types.def(self.types.as_named(ty)?.0).variants();
        let field = variants.get(variant as usize)?.fields.get(index)?;
        let inherited = whole.and_then(|whole| self.field_refinement(field.ty, whole));
        own.into_iter().chain(inherited).reduce(Refinement::and)
    }

    /// The refinement of the place that an expression reads. `setup` binds its temporaries.
    pub fn declared_refinement(&mut self, read: &Expr, setup: &[Expr]) -> Option<Refinement> {
        match &read.kind {
            ExprKind::Local(local) => self.body.refined.locals.get(local).cloned().or_else(|| {
                let value = setup.iter().find_map(|step| match &step.kind {
                    ExprKind::Let(bound, value) if bound == local => Some(value),
                    _ => None,
                })?;
                self.declared_refinement(value, setup)
            }),
            ExprKind::Global(id) => self.body.refined.globals.get(id).cloned(),
            ExprKind::State { slot, .. } => {
                self.body.refined.state.get(&(*slot, read.span)).cloned()
            }
            ExprKind::Perform { otherwise: Some(root), .. } => {
                self.declared_refinement(root, setup)
            }
            ExprKind::Block(items) => self.declared_refinement(items.last()?, items),
            ExprKind::Field { base, variant, index } => {
                let fields = self.refined_fields(base.ty, *variant);
                let own =
                    fields.and_then(|fields| {
                        let own = Refinement::clone(fields[*index as usize].refinement.as_ref()?);
                        let ty = self.shallow(base.ty);
                        let types = (0..).zip(self.types.field_types(ty, *variant));
                        let reads = types.map(|(index, ty)| {
                            let field = FieldAt { variant: *variant, index, ty };
                            is_path(base).then(|| field.of((**base).clone(), read.span))
                        });
                        Some(own.beside(&Vec::from_iter(
                            fields.iter().map(|field| field.name).zip(reads),
                        )))
                    });
                let inherited = self.inherited_refinement(read, setup);
                own.into_iter().chain(inherited).reduce(Refinement::and)
            }
            _ => self.inherited_refinement(read, setup),
        }
    }

    /// What a field or an element has from the type arguments of what holds it.
    pub(super) fn inherited_refinement(
        &mut self,
        read: &Expr,
        setup: &[Expr],
    ) -> Option<Refinement> {
        match &read.kind {
            ExprKind::Field { base, variant, index } => {
                let (whole, ty) = (self.declared_refinement(base, setup)?, self.shallow(base.ty));
                let variants = self.types.def(self.types.as_named(ty)?.0).variants();
                let field = variants.get(*variant as usize)?.fields.get(*index as usize)?;
                self.field_refinement(field.ty, &whole)
            }
            ExprKind::Intrinsic(Intrinsic::VecGet, args) => {
                self.declared_refinement(&args[0], setup)?.parts.pop()?
            }
            ExprKind::Call(callee, args) if self.is_library(callee.id.into(), "at") => {
                self.declared_refinement(args.first()?, setup)?.parts.pop()?
            }
            ExprKind::Call(callee, args) if self.is_library(callee.id.into(), "borrow-read") => {
                self.declared_refinement(args.first()?, setup)?.parts.pop()?
            }
            _ => None,
        }
    }

    pub fn is_library(&self, def: DefId, name: &str) -> bool {
        self.world[def].module == ModuleId::LIBRARY && self.world[def].name == name
    }
}
