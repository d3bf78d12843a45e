//! A script's linked functions.

use std::sync::Arc;

use turmeric_bytecode::Unit;
use turmeric_engine_api::{ClassUnit, ScriptClass};
use turmeric_godot_ffi::object::Live;
use turmeric_runtime::{Class, Function, Program};

use super::{entry, warm};
use crate::heap::State;

/// A script's linked units.
pub struct Code {
    /// By the numbers that the script's class gives them.
    functions: Vec<Function>,
    class: Class,
    programs: Vec<(Arc<ClassUnit>, Program)>,
}

impl Code {
    /// Links the units that `base` has not.
    pub fn new(
        units: Vec<Arc<ClassUnit>>,
        base: Option<&Self>,
        link: impl Fn(Arc<Unit>) -> Result<Program, String>,
        class: &ScriptClass,
    ) -> Result<Self, String> {
        let (mut programs, mut functions) = (vec![], vec![]);
        for (level, unit) in units.into_iter().enumerate() {
            let program = match base.and_then(|base| base.programs.get(level)) {
                Some((linked, program)) if Arc::ptr_eq(linked, &unit) => program.clone(),
                _ => link(unit.unit.clone())?,
            };
            functions.extend(unit.roots.iter().map(|&root| program.function(root)));
            programs.push((unit, program));
        }
        let methods =
            class.method_slots.iter().map(|slot| slot.map(|root| functions[root].clone()));
        Ok(Self {
            class: Class::new(class.field_slots.clone(), methods.collect()),
            functions,
            programs,
        })
    }

    /// Whether a function is in one of its units.
    pub fn holds(&self, code: &turmeric_runtime::backend::Code) -> bool {
        self.programs.iter().any(|(_, program)| std::ptr::eq(&**program, code.linked()))
    }

    #[inline(always)]
    pub fn function(&self, index: usize) -> &Function {
        &self.functions[index]
    }

    /// Runs a function that takes at most an instance. False if it fails, which has been reported.
    pub fn run(&self, index: usize, instance: Option<&State>) -> bool {
        entry::run(self.function(index), instance)
    }

    pub fn new_state(&self, owner: Live) -> State {
        State::new(&self.class, owner.pointer().cast())
    }

    pub fn adopt(&self, state: &State) {
        state.set_class(&self.class);
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        self.programs.iter().for_each(|(_, program)| warm::keep(program));
    }
}
