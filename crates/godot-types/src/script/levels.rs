//! A class as one level on top of its bases: what it adds to their description, and to their code.
//!
//! Both are made once for each reading of its module. A subclass builds on them, and loading the
//! script again only hands them out again.

use std::sync::Arc;

use easy_ext::ext;
use turmeric_compiler::Outcome;
use turmeric_compiler::checker::Checker;
use turmeric_compiler::world::{DefId, ModuleId};
use turmeric_engine_api::{ClassUnit, CompiledScript, Method, ScriptClass};
use turmeric_syntax::{Diagnostic, Name};

use super::assemble::Roots;
use crate::prelude::*;

pub(crate) struct Level {
    /// With all that it inherits, and without the code of its defaults.
    class: ScriptClass,
    functions: Vec<(Name, Method)>,
    preparation: Option<usize>,
    roots: Roots,
    /// The functions that were written only to be among those.
    entries: Vec<DefId>,
}

#[ext(ScriptLevelsExt)]
pub(crate) impl Checker<'_> {
    fn described(&mut self, module: ModuleId) -> Outcome<ScriptClass> {
        let class = self.class_of(module);
        let is_sound = !self.diagnostics_of(module).iter().any(Diagnostic::is_error);
        let value = class.filter(|_| is_sound).and_then(|class| {
            let mut level = None;
            for module in self.world.lineage(module).into_iter().rev() {
                level = Some(self.level(module, level.as_deref())?);
            }
            let mut described = level?.class.clone();
            self.within(module, |ck| ck.add_defaults_code(&class, &mut described));
            Some(described)
        });
        let diagnostics = self.diagnostics_of(module);
        let value = value.filter(|_| !diagnostics.iter().any(Diagnostic::is_error));
        Outcome { value, diagnostics }
    }

    fn compiled(&mut self, module: ModuleId) -> Outcome<CompiledScript> {
        let Outcome { value, mut diagnostics } = self.described(module);
        let (Some(class), Some(level)) = (value, self.script(module).level.clone()) else {
            return Outcome { value: None, diagnostics };
        };
        let mut units = vec![];
        for module in self.world.lineage(module).into_iter().rev() {
            match self.class_unit(module) {
                Outcome { value: Some(unit), .. } => units.push(unit),
                Outcome { diagnostics, .. } => return Outcome { value: None, diagnostics },
            }
        }
        let mut outcome = self.share_for(module);
        outcome.diagnostics.append(&mut diagnostics);
        outcome.map(|modules| CompiledScript {
            units,
            class,
            preparation: level.preparation,
            modules,
            functions: level.functions.clone(),
            is_outdated: self.world.outdated_flag(module),
        })
    }

    fn level(&mut self, module: ModuleId, base: Option<&Level>) -> Option<Arc<Level>> {
        if let Some(known) = &self.script(module).level {
            return Some(known.clone());
        }
        let class = self.class_of(module)?;
        let mut roots = base.map(|base| Roots::after(&base.roots)).unwrap_or_default();
        let mut functions = base.map(|base| base.functions.clone()).unwrap_or_default();
        let ((class, preparation), entries) = self.keeping_functions(|ck| {
            ck.within(module, |ck| {
                let class = ck.assemble(&class, base.map(|base| &base.class), &mut roots);
                functions.extend(ck.named_functions(module, &class, &mut roots));
                (class, ck.own_preparation(module).map(|def| roots.add(def)))
            })
        });
        let level = Arc::new(Level { class, functions, preparation, roots, entries });
        Some(self.script(module).level.insert(level).clone())
    }

    fn class_unit(&mut self, module: ModuleId) -> Outcome<Arc<ClassUnit>> {
        let script = self.script(module);
        let (None, Some(level)) = (&script.unit, script.level.clone()) else {
            return Outcome { value: script.unit.clone(), diagnostics: vec![] };
        };
        let roots = Vec::from_iter(level.roots.own.iter().copied());
        self.generate_script(module, &roots).map(|code| {
            level.entries.iter().for_each(|&def| _ = self.for_this_compilation(def));
            let unit = ClassUnit { unit: code.unit.into(), roots: code.roots };
            self.script(module).unit.insert(unit.into()).clone()
        })
    }
}
