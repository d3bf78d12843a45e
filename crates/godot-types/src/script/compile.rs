//! The compiler's public face for scripts.

use easy_ext::ext;
use turmeric_compiler::checker::Checker;
use turmeric_compiler::declare::paths;
use turmeric_compiler::world::ModuleId;
use turmeric_compiler::{Compiler, Occasion, Outcome, Sources};
use turmeric_engine_api::{Base, CompiledScript, ScriptClass, ScriptHeader, Sharing};
use turmeric_syntax::{Diagnostic, FileId, Form, Name};

use super::declaration::Declaration;
use crate::prelude::*;

/// Compiles and checks script classes. The compiler must have been made for [`crate::Godot`].
#[ext(Scripts)]
pub impl Compiler {
    /// Compiles `text` as the script at `path`. The files that it uses are read again if they have
    /// changed. See [`Compiler::take_shared_units`] for what it needs in order to run.
    fn compile_script(
        &mut self,
        sources: &dyn Sources,
        path: &str,
        text: &str,
        sharing: Sharing,
    ) -> Outcome<CompiledScript> {
        self.compile_script_for(Occasion::Load, sources, path, text, sharing)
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
        let outcome = self.run(sources, |ck| match sharing {
            Sharing::Shared => ck.compile_shared(path.into(), text, edition.repeats()),
            Sharing::Private(_) => ck.compile_private(identity, path.into(), text),
        });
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
        self.check_script_and(sources, path, text, |_, _, outcome| outcome)
    }

    /// The same, where `then` is given the outcome while the checked module is still there.
    fn check_script_and<T>(
        &mut self,
        sources: &dyn Sources,
        path: &str,
        text: &str,
        then: impl FnOnce(&mut Checker, ModuleId, Outcome<ScriptClass>) -> T,
    ) -> T {
        self.run(sources, |ck| {
            ck.with_checked_text(path.into(), text, |ck, module| {
                let outcome = ck.described(module);
                then(ck, module, outcome)
            })
        })
    }
}

#[ext(ScriptCompileExt)]
pub(crate) impl Checker<'_> {
    fn compile_shared(&mut self, path: Name, text: &str, afresh: bool) -> Outcome<CompiledScript> {
        // A stray bracket hides most of a file. Its users are spared that version.
        let is_unreadable = || {
            let faults = turmeric_syntax::read(FileId::default(), text, &path).diagnostics;
            faults.iter().any(Diagnostic::is_error)
        };
        if self.world.is_published_text(path, text) == Some(false) && is_unreadable() {
            return self.with_checked_text(path, text, |ck, module| ck.compiled(module));
        }
        let module = self.published_module(path, text, afresh);
        let outcome = self.compiled(module);
        self.world.note_refused(module);
        outcome
    }

    /// A script that is compiled for the first time has no identity yet.
    fn compile_private(
        &mut self,
        identity: Option<Name>,
        path: Name,
        text: &str,
    ) -> Outcome<CompiledScript> {
        let identity =
            identity.unwrap_or_else(|| Name::from(&format!("#{}", self.world.next_number())));
        self.forget_kept(identity);
        let module = self.private_module((identity, path), text, Self::check_closure);
        let outcome = self.compiled(module);
        match outcome.value {
            Some(_) => self.keep(module),
            None => self.forget(module),
        }
        outcome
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
