//! A script class: what it extends, and which member each name means.

use std::sync::Arc;

use easy_ext::ext;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use turmeric_compiler::check::call::Arg;
use turmeric_compiler::check::refinement::Refinement;
use turmeric_compiler::checker::{Checker, Res, already_reported};
use turmeric_compiler::database::Fact;
use turmeric_compiler::declare::globals::def_parts;
use turmeric_compiler::declare::paths;
use turmeric_compiler::world::{DefId, DefKind, ModuleId, Namespace};
use turmeric_engine_api::{Constant, ObjectType, ProjectClass, ScriptId, ScriptRef, api};
use turmeric_ir::{Expr, ExprKind, Intrinsic, Ty};
use turmeric_syntax::{Diagnostic, Form, Name, Span};

use super::Lazy;
use super::declaration::Declaration;
use super::facts::MEMBER_NAMES;
use super::fields::Field;
use crate::extension;
use crate::host::{godot_name, godot_spelling};
use crate::prelude::*;

/// Members by their names in Godot's spelling.
type Names<T> = IndexMap<Name, T, FxBuildHasher>;

/// How many of other extensions' classes may extend each other.
const LONGEST_LINEAGE: usize = 64;

pub(crate) struct Class {
    pub module: ModuleId,
    pub id: ScriptId,
    pub script: ScriptRef,
    pub object: ObjectType,
    pub base: Option<Arc<Class>>,
    /// No `:extends` says what it is attached to, so its owner may have any members.
    pub open: bool,
    /// Its base could not be found, and that has been reported.
    pub broken: bool,
    pub(super) declaration: Declaration,
    pub(super) fields: Names<usize>,
    pub(super) signals: Names<usize>,
    /// Its methods, and every public function, global and constant of its module.
    pub(super) definitions: Names<DefId>,
}

impl Class {
    /// Where `defgodot-script` names it.
    pub fn named_at(&self) -> Option<Span> {
        self.declaration.name.map(|(_, span)| span)
    }

    /// Whether it has a member of its own with a name in Godot's spelling.
    pub fn declares(&self, name: Name) -> bool {
        self.definitions.contains_key(&name)
            || self.fields.contains_key(&name)
            || self.signals.contains_key(&name)
    }

    /// The names of the members that it declares itself, as they are written.
    pub fn member_names(&self, checker: &Checker) -> Vec<Name> {
        let fields = self.declaration.fields.iter().map(|field| field.name);
        let signals = self.declaration.signals.iter().map(|signal| signal.name);
        let definitions = self.definitions.values().map(|&def| checker.world[def].name);
        fields.chain(signals).chain(definitions).collect()
    }

    /// This class, then the scripts that it extends.
    pub fn lineage(self: &Arc<Self>) -> impl Iterator<Item = &Arc<Class>> {
        std::iter::successors(Some(self), |class| class.base.as_ref())
    }
}

pub(crate) struct Signal {
    pub written: Name,
    pub span: Span,
    pub params: Vec<(Name, Ty)>,
    pub(super) refinements: Vec<Option<Refinement>>,
}

#[derive(Clone)]
pub(crate) enum Member {
    Field(Arc<Field>),
    Signal(Arc<Signal>),
    /// A function that runs for an instance: a method, or a function outside `defgodot-script`.
    Method(Arc<Class>, DefId),
    /// A static method, a constructor, a global or a constant.
    Static(Arc<Class>, DefId),
}

#[ext(ScriptClassExt)]
pub(crate) impl Checker<'_> {
    /// The class of the current module, unless that is a file of bare functions.
    fn own_class(&mut self) -> Option<Arc<Class>> {
        let script = self.world.engine().scripts.get(&self.body.module)?;
        match &script.class {
            _ if script.declaration.is_none() => None,
            Lazy::Done(class) => Some(class.clone()),
            _ => self.class_of(self.body.module),
        }
    }

    /// `None` while the class is looking for its own base.
    fn class_of(&mut self, module: ModuleId) -> Option<Arc<Class>> {
        self.world.note(module, Fact::Outline);
        match &self.script(module).class {
            Lazy::Done(class) => return Some(class.clone()),
            Lazy::Busy => return None,
            Lazy::Pending => self.script(module).class = Lazy::Busy,
        }
        let class = Arc::new(self.within(module, Self::define_script_class));
        self.script(module).class = Lazy::Done(class.clone());
        Some(class)
    }

    fn define_script_class(&mut self) -> Class {
        let module = self.body.module;
        let declaration = self.script(module).declaration.clone().unwrap_or_default();
        let extended = declaration.extends.as_ref().map(|form| self.base_class(form));
        let broken = matches!(extended, Some(Err(_)));
        let (native, base) =
            extended.and_then(|base| self.reported(base)).unwrap_or(("Object".into(), None));
        base.iter().for_each(|base| self.world.extend(module, base.module));
        let (identity, path) = (self.world[module].identity, self.world[module].path);
        let id = self.world.engine_mut().slots.class(
            identity,
            native,
            base.as_ref().map(|base| base.id),
        );
        let global_name = declaration.name.filter(|_| declaration.global).map(|(name, _)| name);
        let script = ScriptRef { path, global_name, id: Some(id) };

        let public = self.world[module].scope[Namespace::Value].iter().filter(|&(&name, &def)| {
            self.world.peek(def).module == module
                && !super::is_borrowed(&name)
                && self.exported(module, Namespace::Value, name).is_some()
        });
        let mut definitions: Vec<(Name, DefId)> = public.map(|(name, def)| (*name, *def)).collect();
        let methods = self.script(module).methods.clone();
        definitions.extend(methods.into_iter().map(|def| (self.world[def].name, def)));
        definitions.extend(self.format_functions());
        definitions.sort_by_key(|&(name, def)| {
            (self.world[def].span.file, self.world[def].span.start, name.len())
        });
        Class {
            module,
            id,
            script,
            object: ObjectType { class: native, script: Some(script) },
            open: broken || base.as_ref().map_or(declaration.extends.is_none(), |base| base.open),
            broken: broken || base.as_ref().is_some_and(|base| base.broken),
            base,
            fields: declaration
                .fields
                .iter()
                .map(|field| godot_name(&field.name))
                .zip(0..)
                .collect(),
            signals: declaration
                .signals
                .iter()
                .map(|signal| godot_name(&signal.name))
                .zip(0..)
                .collect(),
            definitions: definitions
                .into_iter()
                .map(|(name, def)| (godot_name(&name), def))
                .collect(),
            declaration,
        }
    }

    /// The native class and the script that `:extends` names.
    fn base_class(&mut self, form: &Form) -> Res<(Name, Option<Arc<Class>>)> {
        let span = form.span;
        self.step(span)?;
        let path = match form.as_symbol() {
            None => self.full_path(form.as_str().unwrap_or_default(), span),
            Some(name) if self.is_engine_class(name) => return Ok((name, None)),
            Some(name) => match self.project_script(name) {
                Some(path) => path,
                None => match self.project().class(&name) {
                    Some(_) => return Ok((self.foreign_class(&name), None)),
                    None => {
                        let fault = Diagnostic::error(span, format!("unknown class `{name}`"));
                        return Err(match self.api().newer_with(|it| it.class(&name).is_some()) {
                            Some(newer) => fault.with_help(newer),
                            None => fault.suggesting(&name, self.engine_type_names()),
                        });
                    }
                },
            },
        };
        if extension(&path) != "tur" {
            return Err(Diagnostic::error(span, format!("`{path}` is not a Turmeric script"))
                .with_help("Godot lets a script extend only scripts in its own language"));
        }
        let base = self.class_at(&path, span)?;
        let limit = turmeric_engine_api::MAX_INHERITANCE_DEPTH;
        if base.lineage().count() >= limit {
            let message = format!("more than {limit} scripts extend one another in this chain");
            return Err(Diagnostic::error(span, message));
        }
        Ok((base.object.class, Some(base)))
    }

    /// Whether a name means a class of the API description. One that a later engine has added gives
    /// way to a script of that name.
    fn is_engine_class(&mut self, name: Name) -> bool {
        self.api().class(&name).is_some_and(|class| {
            class.since == api::OLDEST || !self.in_script() || self.project_script(name).is_none()
        })
    }

    /// A path written in a script, which may be relative to the script's own.
    fn full_path(&self, written: &str, span: Span) -> String {
        paths::join(paths::folder(&self.world.files.get(span.file).path), written)
    }

    /// The class of the Turmeric script at a path. The current module comes to depend on it.
    fn class_at(&mut self, path: &str, span: Span) -> Res<Arc<Class>> {
        let user = self.body.module;
        let module = match self.world[user].path == path {
            true => user,
            false => self.module_at(path, None).map_err(|cause| {
                Diagnostic::error(span, format!("cannot read `{path}`: {cause}"))
            })?,
        };
        let reader = self.world.reader();
        let uses = &mut self.world[reader].uses;
        uses.extend(
            (![reader, user].contains(&module)
                && reader != ModuleId::LIBRARY
                && !uses.contains(&module))
            .then_some(module),
        );
        self.class_of(module).ok_or_else(|| {
            let message = if module == user {
                "a script cannot extend itself".into()
            } else {
                format!("`{path}` extends this script in turn")
            };
            Diagnostic::error(span, message)
        })
    }

    fn class_of_script(&mut self, script: ScriptRef, span: Span) -> Res<Arc<Class>> {
        script.id.ok_or_else(|| already_reported(span))?;
        let own = self.own_class();
        match own.iter().flat_map(Class::lineage).find(|class| class.script == script) {
            Some(class) => Ok(class.clone()),
            None => self.class_at(&script.path, span),
        }
    }

    /// The path of the script that a name means: this one, a global class, or a preloaded constant.
    fn project_script(&mut self, name: Name) -> Option<String> {
        let module = self.body.module;
        if self
            .script(module)
            .declaration
            .as_ref()
            .and_then(|own| own.name)
            .is_some_and(|(own, _)| own == name)
        {
            return Some(self.world[module].path.to_string());
        }
        let constant = self
            .lookup_own(Namespace::Value, name)
            .filter(|&def| self.world[def].kind == DefKind::Global);
        let preloaded =
            constant.and_then(|def| match def_parts(&self.world[def].form).ok()?.3.as_call()? {
                (head, [path]) if head == "preload" => {
                    Some(self.full_path(path.as_str()?, path.span))
                }
                _ => None,
            });
        let is_script = |path: &String| matches!(&*extension(path), "tur" | "gd");
        preloaded.filter(is_script).or_else(|| self.project().class(&name)?.script)
    }

    /// Notes the lineage of a native class that the API description may lack. A global class
    /// gives the native class beneath it.
    fn foreign_class(&mut self, name: &str) -> Name {
        let (mut name, mut native) = (Name::from(name), None);
        for _ in 0..LONGEST_LINEAGE {
            let is_described = |class: &ProjectClass| match class.script {
                Some(_) => self.api().original_class(&name).is_some(),
                None => self.api().class(&name).is_some(),
            };
            let found = self.project().class(&name).filter(|class| !is_described(class));
            let Some(ProjectClass { base, script }) = found else { break };
            if script.is_none() {
                native.get_or_insert(name);
                self.world.engine_mut().types.foreign_parents.insert(name, base.as_str().into());
            }
            name = base.as_str().into();
        }
        native.unwrap_or(if name.is_empty() { "Object".into() } else { name })
    }

    /// The type of the objects that the project describes.
    fn project_class(
        &mut self,
        class: ProjectClass,
        global_name: Option<Name>,
        span: Span,
    ) -> Res<ObjectType> {
        match class.script {
            Some(path) if extension(&path) == "tur" => Ok(self.class_at(&path, span)?.object),
            Some(path) => {
                let script = ScriptRef { path: path.as_str().into(), global_name, id: None };
                Ok(ObjectType { class: self.foreign_class(&class.base), script: Some(script) })
            }
            None => Ok(self
                .class_named(class.base.as_str().into(), span)?
                .unwrap_or(ObjectType::native("Object"))),
        }
    }

    /// The class that a name means, of the engine, of another extension or of a script.
    fn class_named(&mut self, name: Name, span: Span) -> Res<Option<ObjectType>> {
        // A script's own name may hide an engine class, but cannot be what it extends.
        let own =
            self.own_class().filter(|own| own.declaration.name.is_some_and(|(own, _)| own == name));
        if let Some(own) = own {
            return Ok(Some(own.object));
        }
        if self.is_engine_class(name) {
            return Ok(Some(ObjectType::native(&name)));
        }
        if !self.in_script() {
            return Ok(None);
        }
        match (self.project().class(&name), self.project_script(name)) {
            (Some(class), path) if path.is_some() && path == class.script => {
                self.project_class(class, Some(name), span).map(Some)
            }
            (_, script @ Some(_)) => self
                .project_class(ProjectClass { base: String::new(), script }, None, span)
                .map(Some),
            (Some(_), None) => Ok(Some(ObjectType::native(&self.foreign_class(&name)))),
            (None, None) => Ok(None),
        }
    }

    /// The member that a script gives objects of a type. Where a field and a method share a name,
    /// `called` chooses.
    fn script_member(
        &mut self,
        object: ObjectType,
        name: Name,
        called: bool,
        span: Span,
    ) -> Res<Option<Member>> {
        let Some(script) = object.script.filter(|script| script.id.is_some()) else {
            return Ok(None);
        };
        let class = self.class_of_script(script, span)?;
        self.class_member(&class, name, called, span)
    }

    fn class_member(
        &mut self,
        class: &Arc<Class>,
        name: Name,
        called: bool,
        span: Span,
    ) -> Res<Option<Member>> {
        for class in class.lineage() {
            self.world.note(class.module, Fact::Platform(name));
            let definition = class.definitions.get(&name).copied();
            match (definition, class.fields.get(&name), class.signals.get(&name)) {
                (Some(_), ..) if called => {}
                (_, Some(&index), _) => {
                    return Ok(Some(Member::Field(self.script_field(class, index, span)?)));
                }
                (_, _, Some(&index)) => {
                    return Ok(Some(Member::Signal(self.class_signal(class, index))));
                }
                _ => {}
            }
            if let Some(def) = definition {
                let is_method = self.world[def].kind == DefKind::Function && !self.is_static(def);
                return Ok(Some(if is_method { Member::Method } else { Member::Static }(
                    class.clone(),
                    def,
                )));
            }
        }
        Ok(None)
    }

    fn script_signal(&mut self, object: ObjectType, name: Name, span: Span) -> Res<Option<Member>> {
        let Some(script) = object.script.filter(|script| script.id.is_some()) else {
            return Ok(None);
        };
        let class = self.class_of_script(script, span)?;
        let mut levels =
            class.lineage().inspect(|it| self.world.note(it.module, Fact::Platform(name)));
        let found = levels.find_map(|class| Some((class, *class.signals.get(&name)?)));
        drop(levels);
        Ok(found.map(|(class, index)| Member::Signal(self.class_signal(class, index))))
    }

    fn class_signal(&mut self, class: &Class, index: usize) -> Arc<Signal> {
        if let Some(known) = self.script(class.module).signals.get(&index) {
            return known.clone();
        }
        let declared = &class.declaration.signals[index];
        let params = self.within(class.module, |ck| {
            let variant = ck.variant_type();
            let typed = |(name, ty): &(Name, Option<Form>)| {
                (*name, ty.as_ref().map_or(variant, |ty| ck.type_of(ty)))
            };
            declared.params.iter().map(typed).collect()
        });
        let refinements = self.within(class.module, |ck| {
            declared.params.iter().map(|(_, ty)| ck.refinement(ty.as_ref()?)).collect()
        });
        let signal =
            Arc::new(Signal { written: declared.name, span: declared.span, params, refinements });
        self.script(class.module).signals.insert(index, signal.clone());
        signal
    }

    /// As `refined_emission`, for the operands that a `Signal` value was made from.
    fn refined_emission_of(
        &mut self,
        operands: &[Expr],
        args: Vec<Arg>,
        span: Span,
    ) -> Res<Vec<Arg>> {
        let [Expr { kind: ExprKind::Intrinsic(Intrinsic::Relabel, object), .. }, name] = operands
        else {
            return Ok(args);
        };
        match self.constant_value(name) {
            Some(Constant::Text(_, name)) => self.refined_emission(object[0].ty, &name, args, span),
            _ => Ok(args),
        }
    }

    /// The arguments with which an object's signal is emitted, held to their refinements.
    fn refined_emission(
        &mut self,
        object: Ty,
        name: &str,
        args: Vec<Arg>,
        span: Span,
    ) -> Res<Vec<Arg>> {
        let Some(class) = self.as_object(object) else { return Ok(args) };
        let Some(Member::Signal(signal)) = self.script_signal(class, godot_spelling(name), span)?
        else {
            return Ok(args);
        };
        let refine = |(index, arg): (usize, Arg)| match signal.refinements.get(index) {
            Some(Some(refinement)) => {
                let value = self.check_arg(arg, signal.params[index].1);
                Arg::Done(self.enforce(value, Some(refinement), &[]))
            }
            _ => arg,
        };
        Ok(args.into_iter().enumerate().map(refine).collect())
    }

    /// Every member of a script class and its bases, under the name that it was written with.
    fn class_members(&mut self, class: &Arc<Class>) -> Vec<Member> {
        let mut members = vec![];
        for level in class.lineage() {
            self.world.note(level.module, *MEMBER_NAMES);
            let values = level.fields.keys().chain(level.signals.keys()).map(|name| (*name, false));
            for (name, called) in values.chain(level.definitions.keys().map(|name| (*name, true))) {
                members
                    .extend(self.class_member(level, name, called, Span::default()).ok().flatten());
            }
        }
        members
    }
}
