//! Modules as script classes.
//!
//! A class and each of its members are worked out when first needed, from source text alone, so
//! scripts may name each other freely. Only `:extends` must be free of cycles.

pub(crate) mod accessors;
pub(crate) mod assemble;
pub(crate) mod class;
pub(crate) mod compile;
pub(crate) mod declaration;
pub(crate) mod defaults;
pub(crate) mod early_reads;
pub(crate) mod entries;
pub(crate) mod facts;
pub(crate) mod fields;
pub(crate) mod format;
pub(crate) mod general;
pub(crate) mod hints;
pub(crate) mod instance;
pub(crate) mod levels;
pub(crate) mod mentions;
pub(crate) mod methods;
pub(crate) mod outline;
pub(crate) mod parts;
pub(crate) mod properties;
pub(crate) mod purity;
pub(crate) mod refill;
pub(crate) mod slots;
pub(crate) mod storage;
pub(crate) mod verify;
pub(crate) mod waiting;

use std::sync::Arc;

pub(crate) use class::{Class, Member};
pub use compile::script_header;
use easy_ext::ext;
pub use format::FORMAT_OPTIONS;
pub(crate) use format::is_borrowed;
use rustc_hash::FxHashMap;
pub(crate) use slots::Slots;
use turmeric_compiler::checker::{Checker, Res};
use turmeric_compiler::declare::top_level::named_parts;
use turmeric_compiler::world::{DefId, DefKind, ModuleId, Namespace};
use turmeric_syntax::{Form, Name, Span};

use self::declaration::Declaration;
use crate::prelude::*;

/// Something that is worked out once.
#[derive(Clone, Default)]
enum Lazy<T> {
    #[default]
    Pending,
    Busy,
    Done(T),
}

/// What is known of one module as a script.
#[derive(Default)]
pub(crate) struct ModuleScript {
    /// Absent for a file of bare functions.
    declaration: Option<Declaration>,
    format: Option<format::FormatDeclaration>,
    /// The functions inside `defgodot-script` that take an instance.
    methods: Vec<DefId>,
    class: Lazy<Arc<Class>>,
    fields: FxHashMap<usize, Lazy<Arc<fields::Field>>>,
    signals: FxHashMap<usize, Arc<class::Signal>>,
    refined_fields: Option<Vec<Arc<fields::Field>>>,
    method_slots: FxHashMap<DefId, u32>,
    tasks: FxHashMap<DefId, bool>,
    /// The methods that are called at each place, where the caller waits if they do.
    joined_calls: FxHashMap<Span, Vec<DefId>>,
    /// The tasks that have a result, where they are called and not awaited.
    started_tasks: FxHashMap<Span, DefId>,
    guessed_ints: FxHashMap<DefId, Vec<usize>>,
    /// The functions whose bodies are being checked with Variants for those.
    checking_again: Vec<DefId>,
    general_versions: FxHashMap<DefId, DefId>,
    /// Its calls of methods whose signatures were still being inferred, by their stand-ins.
    late_calls: FxHashMap<DefId, methods::LateCall>,
    /// Its fields with their functions, once the module has been checked.
    properties: Vec<Arc<accessors::CheckedField>>,
    pub preloads: Vec<Name>,
    level: Option<Arc<levels::Level>>,
    unit: Option<Arc<turmeric_engine_api::ClassUnit>>,
    /// Whether a function of its that is no method asks for the current instance.
    asks_for_instance: bool,
}

#[ext(ScriptExt)]
pub(crate) impl Checker<'_> {
    fn script(&mut self, module: ModuleId) -> &mut ModuleScript {
        self.world.engine_mut().scripts.entry(module).or_default()
    }

    /// A top-level form that is no definition or macro call. True if it has been dealt with.
    fn engine_declare(&mut self, form: &Form) -> Res<bool> {
        if form.as_call().is_some_and(|(head, _)| head == "defformat") && self.in_script() {
            self.declare_format(form);
            return Ok(true);
        }
        let is_ours =
            form.as_call().is_some_and(|(head, _)| declaration::HEADS.contains(&head.as_str()));
        if !is_ours || !self.in_script() {
            return Ok(false);
        }
        let (module, mut faults) = (self.body.module, vec![]);
        let body = self.script(module).declaration.get_or_insert_default().read(form, &mut faults);
        faults.into_iter().for_each(|fault| self.report(fault));
        let first = self.world[module].defs.len();
        body.iter().for_each(|form| self.declare(form));
        // A method leaves the module's scope, since every call of it must be given an instance.
        let declared = self.world[module].defs[first..].to_vec();
        for def in declared {
            if self.world[def].kind == DefKind::Function && !self.is_static(def) {
                let name = self.world[def].name;
                self.world[module].scope[Namespace::Value].remove(&name);
                self.world[def].owner = Some(0);
                self.script(module).methods.push(def);
            }
        }
        Ok(true)
    }

    /// The module has been dropped, and its number and those of its definitions will be reused.
    fn engine_forget(&mut self, module: ModuleId) {
        let engine = self.world.engine_mut();
        engine.scripts.remove(&module);
        engine.answers.get_mut().forget(module);
    }

    fn is_static(&self, def: DefId) -> bool {
        named_parts(&self.world[def].form).is_ok_and(|(marks, ..)| marks.has("static"))
    }
}
