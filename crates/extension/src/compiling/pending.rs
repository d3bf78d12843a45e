//! Stands in for the compiler's entry points for scripts until it has them.

use turmeric_bytecode::{FunctionId, Unit};
use turmeric_compiler::{Compiler, Outcome, Sources};
use turmeric_engine_api::{ScriptClass, ScriptHeader, Sharing};

pub struct Script {
    pub unit: Unit,
    pub roots: Vec<FunctionId>,
    pub class: ScriptClass,
}

pub fn script_header(_path: &str, _text: &str) -> ScriptHeader {
    ScriptHeader::default()
}

pub trait Pending {
    fn compile_script(&mut self, _: &dyn Sources, _: &str, _: &str, _: Sharing) -> Outcome<Script> {
        Outcome { value: None, diagnostics: vec![] }
    }

    fn check_script(&mut self, _: &dyn Sources, _: &str, _: &str) -> Outcome<ScriptClass> {
        Outcome { value: None, diagnostics: vec![] }
    }
}

impl Pending for Compiler {}
