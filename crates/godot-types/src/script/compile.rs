//! The compiler's public face for scripts.

use easy_ext::ext;
use turmeric_compiler::checker::Checker;
use turmeric_compiler::declare::paths;
use turmeric_compiler::world::{Module, ModuleId};
use turmeric_compiler::{Compiler, Occasion, Outcome, Sources};
use turmeric_engine_api::{Base, CompiledScript, ScriptClass, ScriptHeader, Sharing};
use turmeric_syntax::{Diagnostic, FileId, Form, Name};

use super::assemble::Roots;
use super::declaration::Declaration;
use crate::prelude::*;

/// Compiles and checks script classes. The compiler must have been made for [`crate::Godot`].
#[ext(Scripts)]
pub impl Compiler {
    /// Compiles `text` as the script at `path`. Other files are read again if they have changed.
    fn compile_script(
        &mut self,
        sources: &dyn Sources,
        path: &str,
        text: &str,
        sharing: Sharing,
    ) -> Outcome<CompiledScript> {
        self.run(sources, |ck| {
            let identity = match sharing {
                Sharing::Shared => None,
                Sharing::Private(last) => {
                    let last = last
                        .and_then(|id| ck.world.engine().slots.identity(id))
                        .filter(|identity| identity.starts_with('#'));
                    Some(
                        last.unwrap_or_else(|| Name::from(&format!("#{}", ck.world.next_number()))),
                    )
                }
            };
            let (module, mut roots) =
                (ck.checked_script(path.into(), text, identity), Roots::default());
            let described = ck.described(module, &mut roots);
            let outcome = match described.value {
                Some(class) => {
                    let functions = ck.named_functions(module, &class, &mut roots);
                    let preparation = roots.insert_full(ck.preparation(module)).0;
                    let code = ck.generate(module, &Vec::from_iter(roots));
                    code.map(|code| CompiledScript {
                        unit: code.unit,
                        roots: code.roots,
                        class,
                        preparation,
                        functions,
                    })
                }
                None => Outcome { value: None, diagnostics: described.diagnostics },
            };
            ck.script(module).compiled = true;
            ck.drop_unwanted(module, identity.is_some());
            outcome
        })
    }

    /// As [`Self::compile_script`], which is this on the occasion of a load.
    fn compile_script_for(
        &mut self,
        occasion: Occasion,
        sources: &dyn Sources,
        path: &str,
        text: &str,
        sharing: Sharing,
    ) -> Outcome<CompiledScript> {
        let identity = match sharing {
            Sharing::Shared => Some(Name::from(path)),
            Sharing::Private(last) => last
                .and_then(|id| self.world.engine().slots.identity(id))
                .filter(|identity| identity.starts_with('#')),
        };
        let edition = self.begin_edition(occasion, identity, text);
        if edition.repeats() && sharing == Sharing::Shared {
            self.invalidate(path);
        }
        let outcome = self.compile_script(sources, path, text, sharing);
        let class = outcome.value.as_ref().map(|script| script.class.id);
        self.end_edition(edition, class.and_then(|id| self.world.engine().slots.identity(id)));
        outcome
    }

    /// Checks and describes `text` as the script at `path`, leaving the version in use as it is.
    /// The description's functions mean nothing, since no code is made.
    fn check_script(
        &mut self,
        sources: &dyn Sources,
        path: &str,
        text: &str,
    ) -> Outcome<ScriptClass> {
        self.run(sources, |ck| {
            let module = ck.checked_script(path.into(), text, Some(path.into()));
            let outcome = ck.described(module, &mut Roots::default());
            ck.drop_unwanted(module, true);
            outcome
        })
    }
}

#[ext(ScriptCompileExt)]
pub(crate) impl Checker<'_> {
    /// A checked module for a script. Given an identity, it is private.
    fn checked_script(&mut self, path: Name, text: &str, identity: Option<Name>) -> ModuleId {
        loop {
            let known: Vec<ModuleId> = self.world.published.values().copied().collect();
            let module = self.declared_script(path, text, identity);
            self.check_closure(module);
            let mut stale = self.world.closure(module);
            stale.retain(|&other| {
                other != module && known.contains(&other) && self.has_changed(other)
            });
            if stale.is_empty() {
                return module;
            }
            self.forget(&stale);
        }
    }

    fn declared_script(&mut self, path: Name, text: &str, identity: Option<Name>) -> ModuleId {
        if identity.is_none() {
            // Another script may already have read this version.
            if let Some(&read) = self.world.published.get(&path)
                && !self.script(read).compiled
                && *self.world.files.get(self.world[read].files[0]).text == *text
            {
                return read;
            }
            let readers = self.world.readers(path);
            self.forget(&readers);
        }
        let module = self.world.add_module(Module::new(identity.unwrap_or(path), path));
        if identity.is_none() {
            self.world.published.insert(path, module);
        }
        self.declare_module(module, text);
        module
    }

    fn has_changed(&self, module: ModuleId) -> bool {
        let Module { files, missing, .. } = &self.world[module];
        let differs = |&file: &FileId| {
            let file = self.world.files.get(file);
            !self.caller.read(&file.path).is_ok_and(|text| *text == *file.text)
        };
        files.iter().any(differs) || missing.iter().any(|path| self.caller.read(path).is_ok())
    }

    fn described(&mut self, module: ModuleId, roots: &mut Roots) -> Outcome<ScriptClass> {
        let class = self.class_of(module);
        let is_sound = !self.diagnostics_of(module).iter().any(Diagnostic::is_error);
        let value = class.filter(|_| is_sound).map(|class| {
            self.within(module, |ck| {
                let mut described = ck.assemble(&class, roots);
                ck.add_defaults_code(&class, &mut described);
                described
            })
        });
        let diagnostics = self.diagnostics_of(module);
        Outcome {
            value: value.filter(|_| !diagnostics.iter().any(Diagnostic::is_error)),
            diagnostics,
        }
    }

    /// Forgets a private module, and any with an error, whose cause may lie outside its text.
    fn drop_unwanted(&mut self, module: ModuleId, private: bool) {
        let mut unwanted = self.world.closure(module);
        unwanted.retain(|&other| {
            private && other == module
                || self.world[other].diagnostics.iter().any(Diagnostic::is_error)
        });
        self.forget(&unwanted);
    }
}

/// What a script says of itself, learnt by reading alone.
pub fn script_header(path: &str, text: &str) -> ScriptHeader {
    let (mut pending, mut declaration) =
        (turmeric_syntax::read(FileId::default(), text, path).forms, Declaration::default());
    let mut format = None;
    while let Some(form) = pending.pop() {
        match form.as_call() {
            Some((head, _)) if head == "defformat" => {
                format = super::format::outline(&form, &mut declaration)
            }
            Some((head, _)) if head == "defgodot-script" => {
                drop(declaration.read(&form, &mut vec![]))
            }
            Some((head, inner)) if head == "defmodule" || head == "do" => {
                pending.extend_from_slice(inner)
            }
            _ => {}
        }
    }
    let full = |written: &str| paths::join(paths::folder(path), written);
    let base = |form: &Form| {
        form.as_str()
            .map(|path| Base::Path(full(path)))
            .or_else(|| Some(Base::Class(form.as_symbol()?.to_string())))
    };
    ScriptHeader {
        global_name: declaration
            .name
            .filter(|_| declaration.global)
            .map(|(name, _)| name.to_string()),
        base: declaration.extends.as_ref().and_then(base),
        tool: declaration.tool,
        icon: declaration.icon.as_deref().map(full),
        format,
    }
}
