//! Reading modules: `defmodule`, `import`, `export` and `load`.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use turmeric_syntax::{Diagnostic, Form, Name, SourceFile, Span};

use super::paths;
use crate::checker::{Checker, Res, malformed};
use crate::database::Fact;
use crate::world::{DefKind, Module, ModuleId, Namespace, Stage};
use crate::{library, limits};

impl Checker<'_> {
    /// Reads a file as part of the current module.
    pub fn read_file(&mut self, path: &str, text: &str) -> Vec<Form> {
        let file = self.world.files.add(SourceFile::new(path, text));
        let module = &mut self.world[self.body.module];
        module.files.push(file);
        self.world.note_use_of_path(self.body.module, path.into());
        let parsed = turmeric_syntax::read(file, text, path);
        parsed.diagnostics.into_iter().for_each(|diagnostic| self.report(diagnostic));
        parsed.forms
    }

    /// Records the names that a new module defines, reading what it imports.
    pub fn declare_module(&mut self, module: ModuleId, text: &str) {
        let analysed = self.body.module == module;
        self.within(module, |ck| {
            let forms = ck.read_file(ck.world[module].path.as_str(), text);
            if let Some(analysis) = ck.analysis.as_mut().filter(|_| analysed) {
                analysis.file = ck.world[module].files[0];
            }
            forms.iter().for_each(|form| ck.declare(form));
            ck.platform.module_declared(ck);
            ck.world[module].stage = Stage::Declared;
            ck.check_exports();
        });
    }

    /// The module at a path, read now if it has not been. It may still be `Declaring`.
    pub fn module_at(&mut self, path: &str, root: Option<&str>) -> Result<ModuleId, String> {
        let name = Name::from(path);
        let known = self.world.published.get(&name).copied();
        if let Some(known) = known.filter(|&it| self.world.peek_module(it).stage != Stage::Unread) {
            return Ok(known);
        }
        let text = self.read_source(path)?;
        let module = known.unwrap_or_else(|| {
            let mut module = Module::new(name, name);
            module.root = root.map_or(module.root, String::from);
            (module.record.is_published, module.record.is_kept) = (true, true);
            self.world.add_module(module)
        });
        self.world.published.insert(name, module);
        self.world[module].stage = Stage::Declaring;
        self.import_depth += 1;
        self.declare_module(module, &text);
        self.import_depth -= 1;
        Ok(module)
    }

    fn read_source(&mut self, path: &str) -> Result<Arc<str>, String> {
        if self.import_depth >= limits::IMPORT_DEPTH {
            return Err(format!("files may name each other only {} deep", limits::IMPORT_DEPTH));
        }
        let (path, reader) = (Name::from(path), self.world.reader());
        let text = self.text_at(path);
        if text.is_err()
            && reader != ModuleId::LIBRARY
            && !self.world[reader].missing.contains(&path)
        {
            self.world[reader].missing.push(path);
            self.world.note_use_of_path(reader, path);
        }
        text
    }

    /// Checks every definition of a module, and of all that it imports or extends.
    pub fn check_closure(&mut self, root: ModuleId) {
        // Checking may find a base.
        loop {
            let mut pending = self.world.closure(root);
            pending.retain(|&module| self.world.peek_module(module).stage == Stage::Declared);
            if pending.is_empty() {
                return;
            }
            pending.into_iter().for_each(|module| self.check_module(module));
        }
    }

    fn check_module(&mut self, module: ModuleId) {
        if std::mem::replace(&mut self.world[module].stage, Stage::Checked) == Stage::Checked {
            return;
        }
        self.reading_as(module, |ck| {
            ck.make_module_functions(module);
            ck.check_definitions(module);
        });
        self.within(module, |ck| {
            ck.check_rows();
            ck.platform.module_checked(ck);
        });
    }

    /// Checking a definition may add others, such as an instance's methods.
    pub(crate) fn check_definitions(&mut self, module: ModuleId) {
        let mut next = 0;
        while let Some(&def) = self.world[module].defs.get(next) {
            self.check_definition(def);
            next += 1;
        }
    }

    pub(crate) fn check_definition(&mut self, def: crate::world::DefId) {
        match self.world[def].kind {
            DefKind::Function | DefKind::Method | DefKind::InstanceMethod(_) => {
                drop(self.function_body(def));
            }
            DefKind::Intrinsic(_) | DefKind::Native(_) => drop(self.signature(def)),
            DefKind::Global | DefKind::Dynamic => drop(self.global(def)),
            DefKind::Data => self.check_field_defaults(def),
            DefKind::Alias => drop(self.alias(def)),
            DefKind::Class => drop(self.class(def)),
            DefKind::Instance => self.check_instance(def),
            DefKind::Effect => drop(self.effect(def)),
            DefKind::Macro => drop(self.macro_of(def)),
            DefKind::Constructor(_) | DefKind::Made | DefKind::Constant(_) => {}
            DefKind::Enum | DefKind::Associated(_) => {}
        }
    }

    pub(super) fn declare_defmodule(&mut self, args: &[Form], span: Span) -> Res<()> {
        let shape = || malformed(span, "(defmodule name (export names...) definitions...)");
        let name = args.first().and_then(Form::as_symbol).ok_or_else(shape)?;
        let id = self.body.module;
        let module = &mut self.world[id];
        if module.name.replace(name).is_some() {
            return Err(Diagnostic::error(span, "a file holds only one `defmodule`"));
        }
        module.exports.get_or_insert_default();
        module.aliases.insert(name, id);
        let documented = args.get(1).is_some_and(|form| form.as_str().is_some());
        self.body.in_defmodule = true;
        args[1 + usize::from(documented)..].iter().for_each(|form| self.declare(form));
        self.body.in_defmodule = false;
        Ok(())
    }

    pub(super) fn declare_export(&mut self, names: &[Form]) -> Res<()> {
        for form in names {
            let name = exported_name(form)?;
            self.world[self.body.module].exports.get_or_insert_default().insert(name, form.span);
        }
        Ok(())
    }

    fn check_exports(&mut self) {
        let module = self.body.module;
        for (name, span) in self.world[module].exports.clone().into_iter().flatten() {
            let scope = &self.world[module].scope;
            match scope.get_any(name) {
                Some(def) => self.note_def(span, def),
                None => self.report(
                    Diagnostic::error(span, format!("`{name}` is exported but not defined"))
                        .suggesting(&name, scope.all().take_while(|_| self.may_suggest())),
                ),
            }
        }
    }

    pub(super) fn declare_export_from(&mut self, args: &[Form], span: Span) -> Res<()> {
        let shape = || malformed(span, "(export-from module names...)");
        let (source, names) = args.split_first().ok_or_else(shape)?;
        let name = source.as_symbol().ok_or_else(shape)?;
        let module = match self.world[self.body.module].aliases.get(&name) {
            Some(&imported) => imported,
            None => self.import(name, source.span)?,
        };
        names.iter().try_for_each(|form| self.refer(module, form))?;
        self.declare_export(names)
    }

    pub(super) fn declare_import(&mut self, args: &[Form], span: Span) -> Res<()> {
        let shape = || malformed(span, "(import module :as alias :refer [names...])");
        let (source, options) = args.split_first().ok_or_else(shape)?;
        let module = self.import(source.as_symbol().ok_or_else(shape)?, source.span)?;
        let mut options = options.iter();
        while let Some(option) = options.next() {
            if option.is_keyword("as") {
                let alias = options.next().and_then(Form::as_symbol).ok_or_else(shape)?;
                self.world[self.body.module].aliases.insert(alias, module);
            } else if option.is_keyword("refer") {
                for form in options.next().and_then(Form::as_vector).ok_or_else(shape)? {
                    let referred = self.refer(module, form);
                    self.reported(referred);
                }
            } else if option.is_keyword("for-macros") {
                self.body.macro_homes.push(module);
            } else {
                return Err(shape());
            }
        }
        Ok(())
    }

    fn import(&mut self, name: Name, span: Span) -> Res<ModuleId> {
        let importer = self.body.module;
        let module = self.find_module(name, span)?;
        if module != ModuleId::LIBRARY && self.leads_back(module) {
            return Err(Diagnostic::error(span, format!("importing `{name}` makes a cycle"))
                .with_help("move what both modules need into a third"));
        }
        self.world[module].record.is_imported = true;
        let importer = &mut self.world[importer];
        importer.aliases.insert(name, module);
        if module != ModuleId::LIBRARY && !importer.imports.contains(&module) {
            importer.imports.push(module);
        }
        Ok(module)
    }

    /// Whether a module is the current one, or imports it at any remove. Those on the way that have
    /// been reset are read again.
    fn leads_back(&mut self, module: ModuleId) -> bool {
        let own = self.world[self.body.module].path;
        self.world.note(module, Fact::Outline);
        let (mut pending, mut seen) = (vec![module], FxHashSet::default());
        while let Some(next) = pending.pop() {
            let path = self.world.peek_module(next).path;
            if !seen.insert(next) || path != own && self.module_at(&path, None).is_err() {
                continue;
            }
            if path == own || self.world.peek_module(next).stage == Stage::Declaring {
                return true;
            }
            pending.extend(&self.world.peek_module(next).imports);
        }
        false
    }

    fn find_module(&mut self, name: Name, span: Span) -> Res<ModuleId> {
        let importer = &self.world[self.body.module];
        let own_path = importer.path;
        let mut roots = vec![importer.root.clone(), paths::folder(&own_path).to_string()];
        roots.extend(own_path.find("://").map(|at| own_path[..at + 3].to_string()));
        roots.dedup();
        let mut causes = vec![];
        for root in roots {
            let path = paths::join(&root, &format!("{name}.tur"));
            if own_path == path && library::provides(&name) {
                continue;
            }
            match self.module_at(&path, Some(&root)) {
                Ok(module) => return Ok(module),
                Err(cause) => causes.push(format!("`{path}`: {cause}")),
            }
        }
        if library::provides(&name) {
            return Ok(ModuleId::LIBRARY);
        }
        Err(Diagnostic::error(span, format!("cannot read the module `{name}`"))
            .with_help(format!("tried {}", causes.join("; "))))
    }

    /// Brings an exported name into scope, with its constructors or methods.
    fn refer(&mut self, module: ModuleId, form: &Form) -> Res<()> {
        let name = exported_name(form)?;
        let found: Vec<_> = Namespace::ALL
            .into_iter()
            .filter_map(|namespace| Some((namespace, self.exported(module, namespace, name)?)))
            .collect();
        if found.is_empty() && module != ModuleId::LIBRARY {
            return Err(self.not_exported(module, name, form.span));
        }
        for (namespace, def) in found {
            self.note_def(form.span, def);
            if module == ModuleId::LIBRARY {
                continue;
            }
            self.world[self.body.module].scope[namespace].insert(name, def);
            // Only a use of the name makes this module rest on what it means.
            for child in self.world.peek(def).children.clone() {
                let (namespace, name) =
                    (self.world.peek(child).kind.namespace(), self.world.peek(child).name);
                self.world[self.body.module].scope[namespace].entry(name).or_insert(child);
                if self.world.peek(def).kind == DefKind::Enum {
                    let qualified = Name::from(&format!("{}/{name}", self.world.peek(def).name));
                    self.world[self.body.module].scope[namespace].insert(qualified, child);
                }
            }
        }
        Ok(())
    }

    pub(crate) fn not_exported(&self, module: ModuleId, name: Name, span: Span) -> Diagnostic {
        let module = &self.world[module];
        let title = module.name.unwrap_or(module.path);
        if module.scope.get_any(name).is_some() {
            return Diagnostic::error(span, format!("`{name}` is private to `{title}`"))
                .with_help("add it to that module's `(export ...)`");
        }
        Diagnostic::error(span, format!("`{title}` has no `{name}`"))
            .suggesting(&name, module.scope.all().take_while(|_| self.may_suggest()))
    }

    /// Splices a file into the current module, once.
    pub(super) fn declare_load(&mut self, written: &str, span: Span) -> Res<()> {
        let in_library = written.starts_with("stdlib/");
        if in_library && library::provides(written.strip_suffix(".tur").unwrap_or(written)) {
            return Ok(());
        }
        let beside = paths::join(paths::folder(&self.world.files.get(span.file).path), written);
        let mut cause = None;
        for path in [beside, paths::join("", written)] {
            let files = &self.world[self.body.module].files;
            if files.iter().any(|&file| paths::join("", &self.world.files.get(file).path) == path) {
                return Ok(());
            }
            match self.read_source(&path) {
                Ok(text) => {
                    self.import_depth += 1;
                    self.read_file(&path, &text).iter().for_each(|form| self.declare(form));
                    self.import_depth -= 1;
                    return Ok(());
                }
                Err(why) => drop(cause.get_or_insert(format!("cannot load `{path}`: {why}"))),
            }
        }
        if in_library {
            let message = format!("cannot load `{written}`: the library has no such module");
            return Err(Diagnostic::error(span, message)
                .with_help("all that the library has is in scope without a `load`"));
        }
        Err(Diagnostic::error(span, cause.unwrap_or_default()))
    }
}

/// `name`, or `(effect Name)`.
fn exported_name(form: &Form) -> Res<Name> {
    let name = match form.as_call() {
        Some((head, [name])) if head == "effect" => name,
        _ => form,
    };
    name.as_symbol().ok_or_else(|| Diagnostic::error(form.span, "expected a name"))
}
