//! A script's linked functions.

use turmeric_bytecode::FunctionId;
use turmeric_engine_api::ScriptClass;
use turmeric_godot_ffi::object::Live;
use turmeric_runtime::{Class, Function, Program};

use super::entry;
use crate::heap::State;

/// A script's linked unit.
pub struct Code {
    /// By the numbers that the script's class gives them.
    functions: Vec<Function>,
    class: Class,
}

impl Code {
    pub fn new(program: &Program, roots: &[FunctionId], class: &ScriptClass) -> Self {
        let functions: Vec<Function> = roots.iter().map(|&root| program.function(root)).collect();
        let methods =
            class.method_slots.iter().map(|slot| slot.map(|root| functions[root].clone()));
        Self { class: Class::new(class.field_slots.clone(), methods.collect()), functions }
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
